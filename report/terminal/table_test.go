package terminal

import "testing"

func TestANarrowTableKeepsItsLabelsWhole(t *testing.T) {
	table := Table{Title: "Scores", Labels: 2, Rows: [][]string{
		{"setting", "agent", "yearly return", "interval"},
		{"env.early_stopping true", "buy-and-hold", "4.2%", "1.0 to 2.0"},
		{"env.early_stopping true", "ppo (vote)", "9.3%", "3.0 to 4.0"},
		{"env.early_stopping false", "buy-and-hold", "4.1%", "5.0 to 6.0"},
	}}
	for limit, want := range map[int]string{
		60: `Scores
setting                   agent           yearly    interval
                                          return
env.early_stopping true   buy-and-hold      4.2%  1.0 to 2.0
env.early_stopping true   ppo (vote)        9.3%  3.0 to 4.0
env.early_stopping false  buy-and-hold      4.1%  5.0 to 6.0
`,
		40: `Scores
agent         yearly return    interval
env.early_stopping true:
buy-and-hold           4.2%  1.0 to 2.0
ppo (vote)             9.3%  3.0 to 4.0
env.early_stopping false:
buy-and-hold           4.1%  5.0 to 6.0
`,
	} {
		if got := table.within(limit); got != want {
			t.Errorf("within %d columns got\n%swant\n%s", limit, got, want)
		}
	}
}
