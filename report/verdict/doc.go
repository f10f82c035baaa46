// Package verdict turns a run's scores into its summary: statistics, the choice
// among a grid's points, comparisons, and a sentence for each agent.
//
// It works on named metrics, and knows no agent and no market.
package verdict
