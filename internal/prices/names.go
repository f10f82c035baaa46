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
	dateWords   = strings.Fields("date datadate time timestamp datetime datum")
	clockNames  = strings.Fields("time hour zeit uhrzeit heure hora ora czas tijd время 时间")
	tickerNames = strings.Fields("ticker symbol sym tic ric isin permno code instrument pair security asset stock contract name")

	// priceNames go from the least preferred to the most.
	priceNames = [][]string{
		strings.Fields("price prc prccd obsvalue kurs preis prix cours precio preço prezzo koers цена"),
		strings.Fields("last lastprice pxlast zuletzt letzter dernier último ultimo"),
		strings.Fields("settle settlement settleprice settlementprice pxsettle"),
		strings.Fields(`close closelast closeprice closing closingprice schluss schlusskurs clôture cloture cierre chiusura
			fechamento slot slotkoers zamkniecie zamknięcie закрытие 終値 收盘 收盘价 종가`),
		adjustedNames,
	}
	adjustedNames = strings.Fields(`adjusted adjclose closeadj adjustedclose closeadjusted adjprice adjustedprice priceadjusted
		adjcloseprice adjustedcloseprice adjustedclosingprice clôtureajustée coursajusté cierreajustado fechamentoajustado
		schlusskursbereinigt bereinigterschlusskurs adjschluss adjschlusskurs 調整後終値`)

	// notPrices are refused even as a file's only column of numbers.
	notPrices = strings.Fields("volume change return returns dividend dividends trades")

	bracketed = regexp.MustCompile(`\(.*\)|\[.*\]`)
)

func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(bracketed.ReplaceAllString(name, " ")), func(r rune) bool { return !unicode.IsLetter(r) })
}

func isOneOf(name string, names []string) bool {
	return slices.Contains(names, strings.Join(words(name), ""))
}

func hasOneOf(name string, names []string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool { return slices.Contains(names, word) })
}

// isDateName also accepts a name with one word for dates in it. That is safe, since the cells must be dates too.
func isDateName(name string) bool {
	return isOneOf(name, dateNames) || len(words(name)) <= 3 && hasOneOf(name, dateWords)
}

var brackets = strings.NewReplacer("(", " ", ")", " ")

// priceRank is higher the more surely a whole name is that of the price, and 0 if it is not.
// A bracketed in brackets, such as a currency, counts only where it says that the price is adjusted.
func priceRank(name string) int {
	if isOneOf(brackets.Replace(name), adjustedNames) {
		return len(priceNames)
	}
	return 1 + slices.IndexFunc(priceNames, func(names []string) bool { return isOneOf(name, names) })
}

// nameParts splits a name such as AAPL.Close.
func nameParts(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(" ._", r) })
}
