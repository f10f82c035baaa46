package manual

import "testing"

func TestAnExcerptMustHaveTheWordsAndNearlyTheFigures(t *testing.T) {
	const output = "agent  P&L     of best\nppo    0.0945  99.7%\n\nppo beats rule by 0.0232 (0.0200 to 0.0266) in\n  20 seeds.\n"
	for excerpt, want := range map[string]bool{
		"ppo 0.0945 99.7%":                   true,
		"ppo 0.0941 99.1%":                   true,
		"agent … (0.0204 to 0.0270) in 20 …": true,
		"ppo 0.0745 99.7%":                   false,
		"ppo -0.0945 99.7%":                  false,
		"ppo 0.0945 96.7%":                   false,
		"ppo 0.0945 99.7":                    false,
		"ppo trails rule":                    false,
		"in 21 seeds.":                       false,
		"agent of best":                      false,
		"seeds. … agent":                     false,
	} {
		if err := Shows(output, excerpt); (err == nil) != want {
			t.Errorf("%q is accepted: %v; want %v", excerpt, err == nil, want)
		}
	}
}
