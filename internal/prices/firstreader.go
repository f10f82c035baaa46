package prices

import (
	"slices"
	"strings"
)

// FirstReader is the value of the key reader for run folders of format 1. They do not record
// which column was the price, so the choice that was made for them is made again here.
const FirstReader = "first"

var (
	firstOtherNames = strings.Fields(`open high low o h l v volume vol change chg return returns dividend dividends split splits
		trades count index id no row unnamed interest`)
	firstCloseNames = [][]string{
		strings.Fields("value obsvalue rate mid nav level wert valeur valor"),
		strings.Fields("price kurs preis prix cours precio preço prezzo koers цена"),
		strings.Fields("last lastprice pxlast zuletzt letzter dernier último ultimo"),
		strings.Fields("settle settlement settlementprice pxsettle"),
		strings.Fields(`close c closelast closeprice closing closingprice schluss schlusskurs clôture cloture cierre chiusura
			fechamento slot slotkoers zamkniecie zamknięcie закрытие 終値 收盘 收盘价 종가`),
	}
	firstAdjustedWords = strings.Fields(`adj adjusted adjclose closeadj adjustedclose adjprice ajusté ajustée ajustado
		bereinigt bereinigter 調整後終値`)
)

func (t *table) firstReadersPrice(among []int) (int, bool) {
	best := highest(among, func(c int) int { return firstReadersRank(t.header.cell(c)) })
	if len(best) == 0 {
		best = slices.DeleteFunc(t.numeric(among), func(c int) bool { return t.Ticker == "" && isOneOf(t.header.cell(c), firstOtherNames) })
	}
	if len(best) != 1 {
		return 0, false
	}
	return best[0], true
}

func firstReadersRank(name string) int {
	isOther := hasOneOf(name, firstOtherNames)
	if hasOneOf(brackets.Replace(name), firstAdjustedWords) && !isOther && !hasOneOf(name, strings.Fields("factor ratio not non")) {
		return 2*len(firstCloseNames) + 1
	}
	for i, names := range slices.Backward(firstCloseNames) {
		if isOneOf(name, names) {
			return 2*i + 2
		}
	}
	switch parts := words(name); {
	case len(parts) < 2 || isOther || hasOneOf(name, strings.Fields("prev previous pre prior time bid ask strike")):
	case slices.Contains(parts, "close"):
		return 2*len(firstCloseNames) - 1
	case slices.Contains(parts, "price"):
		return 3
	}
	return 0
}
