// Package making is the market of a dealer who quotes a bid and an ask, after Avellaneda and
// Stoikov (2008), with the objective of Cartea, Jaimungal and Penalva (2015).
package making
