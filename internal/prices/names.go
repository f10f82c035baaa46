package prices

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Columns' names are compared in lower case, and as letters alone.
var (
	dateNames = strings.Fields(`date dates datetime time timestamp timestamps day month year period t ts dt unix epoch
		datum zeit fecha data dato jour tarih дата 日付 日期 날짜 windowstart tsevent opentime tradedate dtyyyymmdd`)
	clockNames  = strings.Fields("time hour zeit uhrzeit heure hora ora czas tijd время 时间")
	tickerNames = strings.Fields("ticker symbol sym tic ric isin permno code instrument pair security asset stock contract name")
	otherNames  = strings.Fields("open high low o h l v volume vol change chg return returns dividend dividends split splits trades count index id no row unnamed interest")

	// closeNames go from the least telling to the most.
	closeNames = [][]string{
		strings.Fields("value obsvalue rate mid nav level wert valeur valor"),
		strings.Fields("price kurs preis prix cours precio preço prezzo koers цена"),
		strings.Fields("last lastprice pxlast zuletzt letzter dernier último ultimo"),
		strings.Fields("settle settlement settlementprice pxsettle"),
		strings.Fields(`close c closelast closeprice closing closingprice schluss schlusskurs clôture cloture cierre chiusura
			fechamento slot slotkoers zamkniecie zamknięcie закрытие 終値 收盘 收盘价 종가`),
	}
	adjustedWords = strings.Fields("adj adjusted adjclose closeadj adjustedclose adjprice ajusté ajustée ajustado bereinigt bereinigter 調整後終値")

	remark = regexp.MustCompile(`\(.*\)|\[.*\]`)
)

func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(remark.ReplaceAllString(name, " ")), func(r rune) bool { return !unicode.IsLetter(r) })
}

func isOneOf(name string, names []string) bool {
	return slices.Contains(names, strings.Join(words(name), ""))
}

func hasOneOf(name string, names []string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool { return slices.Contains(names, word) })
}

func isDateName(name string) bool {
	return isOneOf(name, dateNames) || len(words(name)) <= 3 && hasOneOf(name, []string{"date", "time", "timestamp", "datetime", "datum"})
}

// priceRank is higher the more surely a name is that of the price, and 0 if it says nothing.
func priceRank(name string) int {
	all := words(strings.NewReplacer("(", " ", ")", " ").Replace(name))
	plain := slices.DeleteFunc(slices.Clone(all), func(word string) bool { return slices.Contains(adjustedWords, word) })
	if len(plain) < len(all) && !hasOneOf(name, otherNames) && !hasOneOf(name, []string{"factor", "ratio", "not", "non"}) {
		return 2*len(closeNames) + 1
	}
	parts := words(name)
	for i, names := range slices.Backward(closeNames) {
		if isOneOf(name, names) {
			return 2*i + 2
		}
	}
	// AAPL.Close and Gold price, but not Prev Close or Open Price
	if len(parts) > 1 && !hasOneOf(name, otherNames) && !hasOneOf(name, []string{"prev", "previous", "pre", "prior", "time", "bid", "ask", "strike"}) {
		switch {
		case slices.Contains(parts, "close"):
			return 2*len(closeNames) - 1
		case slices.Contains(parts, "price"):
			return 3
		}
	}
	return 0
}
