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
	"github.com/shoal-rl/shoal/study/results"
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
			g := &match{out: cmd.OutOrStdout(), lines: linesOf(cmd.InOrStdin()), agent: f.agent, second: f.second}
			fmt.Fprintf(g.out, "You play %s, seed %d. Type a square's number to take it, and q to stop.\n", f.agent, f.seed)
			if err := g.run(cmd.Context(), game, trained); err != nil {
				return failure{err}
			}
			return nil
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
	saved, err := study.Open(dir)
	if err != nil {
		return refuse(err)
	}
	run, err := results.Read(dir)
	if err != nil {
		return refuse(err)
	}
	if markets := len(run.Record.Markets); f.market < 0 || f.market >= markets {
		return refuse(fmt.Errorf("--market: %s has no setting %d; allowed: 0 to %d", dir, f.market, markets-1))
	}
	if f.agent == "" {
		f.agent = run.Record.Agents[max(0, slices.IndexFunc(run.Record.Agents, func(a results.Agent) bool { return a.Steps > 0 }))].Name
	}
	point := run.PointOf(f.agent, f.market)
	game, ok := saved.Config.At(point).Env.(*games.TicTacToe)
	if !ok {
		return refuse(fmt.Errorf("%s holds no game for two; allowed: a run on tictactoe, such as the study that shoal init tictactoe writes", dir))
	}
	agent, wave, err := saved.ForUse(f.agent, point, []int{f.seed})
	if err != nil {
		return refuse(err)
	}
	if !wave[0].Finite {
		return refuse(fmt.Errorf("seed %d of %s failed in training; choose another with --seed", f.seed, f.agent))
	}
	inTurns := *game
	inTurns.SelfPlay = true
	return evaluation.NewGame(agent.Algorithm.Plan(game).Policy, &inTurns), wave[0], nil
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

func (g *match) run(ctx context.Context, game *evaluation.Game, trained algos.Trained) error {
	machine, err := cpu.New(1).Load(game.Module)
	if err != nil {
		return err
	}
	err = game.Run(context.WithoutCancel(ctx), evaluation.Wave{Machine: machine, Seeds: []algos.Trained{trained}}, func(move func(int) (evaluation.Turn, error)) (err error) {
		for ; err == nil; g.second = !g.second {
			err = g.play(ctx, move)
		}
		return err
	})
	if errors.Is(err, errStopped) {
		_, err = fmt.Fprintf(g.out, "\nYou won %d, drew %d and lost %d.\n", g.won, g.drawn, g.lost)
	}
	return errors.Join(err, machine.Close())
}

func (g *match) play(ctx context.Context, move func(int) (evaluation.Turn, error)) (err error) {
	board, mine := []byte("123456789"), !g.second
	fmt.Fprintf(g.out, "\nGame %d: you are %s.\n", g.won+g.drawn+g.lost+1, map[bool]string{true: "X", false: "O"}[mine])
	for n := 0; ; n, mine = n+1, !mine {
		action := evaluation.OwnMove
		if mine {
			g.show(board)
			if action, err = g.ask(ctx, board); err != nil {
				return err
			}
		}
		turn, err := move(action)
		if err != nil {
			return err
		}
		if board[turn.Action] = "XO"[n%2]; !mine {
			fmt.Fprintf(g.out, "%s takes %d.\n", g.agent, turn.Action+1)
		}
		if turn.Ended {
			g.show(board)
			g.finish(turn.Reward != 0, mine)
			return nil
		}
	}
}

func (g *match) finish(decided, mine bool) {
	switch {
	case !decided:
		g.drawn++
		fmt.Fprintln(g.out, "A draw.")
	case mine:
		g.won++
		fmt.Fprintln(g.out, "You win.")
	default:
		g.lost++
		fmt.Fprintln(g.out, g.agent, "wins.")
	}
}

func (g *match) show(board []byte) {
	var rows []string
	for row := range slices.Chunk(board, 3) {
		rows = append(rows, fmt.Sprintf(" %c | %c | %c\n", row[0], row[1], row[2]))
	}
	fmt.Fprint(g.out, "\n", strings.Join(rows, "---+---+---\n"), "\n")
}

// ask returns a free square, from 0.
func (g *match) ask(ctx context.Context, board []byte) (int, error) {
	for {
		fmt.Fprint(g.out, "Your move: ")
		select {
		case <-ctx.Done():
			return 0, errStopped
		case line, ok := <-g.lines:
			switch square, _ := strconv.Atoi(line); {
			case !ok || strings.EqualFold(line, "q") || strings.EqualFold(line, "quit"):
				return 0, errStopped
			case square < 1 || square > len(board):
				fmt.Fprintln(g.out, "Type a number from 1 to 9, or q to stop.")
			case board[square-1] > '9':
				fmt.Fprintf(g.out, "Square %d is taken.\n", square)
			default:
				return square - 1, nil
			}
		}
	}
}
