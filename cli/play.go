package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shoal-rl/shoal/algos"
	"github.com/shoal-rl/shoal/cpu"
	"github.com/shoal-rl/shoal/envs/games"
	"github.com/shoal-rl/shoal/study"
	"github.com/shoal-rl/shoal/study/evaluation"
)

type playFlags struct {
	agent        string
	seed, market int
	second       bool
}

func newPlay() *cobra.Command {
	var f playFlags
	cmd := &cobra.Command{
		Use:   "play DIR",
		Short: "Play Tic-Tac-Toe against an agent of a finished run",
		Long: `Play Tic-Tac-Toe against an agent of a finished run.

Type a square's number to take it, and q to stop. X moves first, and the sides
swap after each game.`,
		Example: "  shoal run configs/tictactoe.yaml\n  shoal play runs/tictactoe --agent value-network",
		Args:    oneFolder,

		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			game, trained, err := f.open(args[0])
			if err != nil {
				return err
			}
			m := &match{out: cmd.OutOrStdout(), lines: linesOf(cmd.InOrStdin()), agent: f.agent, second: f.second}
			fmt.Fprintf(m.out, "You play %s, seed %d. Type a square's number to take it, and q to stop.\n", f.agent, f.seed)
			return failed(m.run(cmd.Context(), game, trained))
		},
	}
	cmd.Flags().StringVar(&f.agent, "agent", "", "`name` of the agent (default: the first that learns)")
	cmd.Flags().IntVar(&f.seed, "seed", 0, "which of its seeds")
	cmd.Flags().IntVar(&f.market, "market", 0, "with a grid over the environment's keys, which of its settings, from 0")
	cmd.Flags().BoolVar(&f.second, "second", false, "let the agent open the first game")
	return cmd
}

// open fills in the agent's name, and returns its policy in a game of self-play.
func (f *playFlags) open(dir string) (*evaluation.Game, algos.Trained, error) {
	refuse := func(err error) (*evaluation.Game, algos.Trained, error) { return nil, algos.Trained{}, err }
	final, err := study.OpenFinalPolicies(dir, f.market)
	if err != nil {
		return refuse(err)
	}
	if f.agent == "" {
		f.agent = defaultAgents(&final.Run.Record)[0]
	}
	game, ok := final.Trained.Env.(*games.TicTacToe)
	if !ok {
		return refuse(fmt.Errorf("%s holds no game for two; "+
			"allowed: a run on tictactoe, such as the study that shoal init tictactoe writes", dir))
	}
	agent, policies, err := final.Agent(f.agent, []int{f.seed})
	if err != nil {
		return refuse(err)
	}
	if !policies[0].Finite {
		return refuse(fmt.Errorf("seed %d of %s failed in training; choose another with --seed", f.seed, f.agent))
	}
	selfPlay := *game
	selfPlay.SelfPlay = true
	return evaluation.NewGame(agent.Algorithm.Plan(game).Policy, &selfPlay), policies[0], nil
}

// linesOf reads in the background, since a read from a terminal does not heed Ctrl-C.
func linesOf(in io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(in); scanner.Scan(); {
			lines <- strings.TrimSpace(scanner.Text())
		}
	}()
	return lines
}

// A match is a person's games against an agent.
type match struct {
	out    io.Writer
	lines  <-chan string
	agent  string
	second bool // whether the person is O in this game

	won, drawn, lost int
}

var errStopped = errors.New("the player stopped")

func (m *match) run(ctx context.Context, game *evaluation.Game, trained algos.Trained) error {
	machine, err := cpu.New(1).Load(game.Module)
	if err != nil {
		return err
	}
	wave := evaluation.Wave{Machine: machine, Seeds: []algos.Trained{trained}}
	err = game.Run(context.WithoutCancel(ctx), wave, func(move func(int) (evaluation.Turn, error)) (err error) {
		for err == nil {
			err = m.play(ctx, move)
			m.second = !m.second
		}
		return err
	})
	if errors.Is(err, errStopped) {
		_, err = fmt.Fprintf(m.out, "\nYou won %d, drew %d and lost %d.\n", m.won, m.drawn, m.lost)
	}
	return errors.Join(err, machine.Close())
}

func (m *match) play(ctx context.Context, move func(int) (evaluation.Turn, error)) (err error) {
	board := []byte("123456789")
	side := 'X'
	if m.second {
		side = 'O'
	}
	fmt.Fprintf(m.out, "\nGame %d: you are %c.\n", m.won+m.drawn+m.lost+1, side)
	for n := 0; ; n++ {
		mark := "XO"[n%2]
		mine := mark == byte(side)
		action := evaluation.OwnMove
		if mine {
			m.show(board)
			if action, err = m.ask(ctx, board); err != nil {
				return err
			}
		}
		turn, err := move(action)
		if err != nil {
			return err
		}
		board[turn.Action] = mark
		if !mine {
			fmt.Fprintf(m.out, "%s takes %d.\n", m.agent, turn.Action+1)
		}
		if turn.Ended {
			m.show(board)
			m.finish(turn.Reward != 0, mine)
			return nil
		}
	}
}

func (m *match) finish(decided, mine bool) {
	switch {
	case !decided:
		m.drawn++
		fmt.Fprintln(m.out, "A draw.")
	case mine:
		m.won++
		fmt.Fprintln(m.out, "You win.")
	default:
		m.lost++
		fmt.Fprintln(m.out, m.agent, "wins.")
	}
}

func (m *match) show(board []byte) {
	var rows []string
	for row := range slices.Chunk(board, 3) {
		rows = append(rows, fmt.Sprintf(" %c | %c | %c\n", row[0], row[1], row[2]))
	}
	fmt.Fprint(m.out, "\n", strings.Join(rows, "---+---+---\n"), "\n")
}

// ask returns a free square, from 0.
func (m *match) ask(ctx context.Context, board []byte) (int, error) {
	for {
		fmt.Fprint(m.out, "Your move: ")
		select {
		case <-ctx.Done():
			return 0, errStopped
		case line, ok := <-m.lines:
			square, _ := strconv.Atoi(line) // 0 if it is no number
			switch {
			case !ok || strings.EqualFold(line, "q") || strings.EqualFold(line, "quit"):
				return 0, errStopped
			case square < 1 || square > len(board):
				fmt.Fprintln(m.out, "Type a number from 1 to 9, or q to stop.")
			case board[square-1] > '9':
				fmt.Fprintf(m.out, "Square %d is taken.\n", square)
			default:
				return square - 1, nil
			}
		}
	}
}
