package commerce_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/report/reporttest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

type soldLine struct{ buyer, order, day, brand, category string }

// naiveRepurchase gives rows of a group, its buyers and those of them with two different purchases.
func naiveRepurchase(lines []soldLine, group func(soldLine) string, purchase func(int, soldLine) string) (rows []string) {
	seen, counts := map[[3]string]bool{}, map[[2]string]int{}
	reached := map[string][3]int{}
	for i, line := range lines {
		name := group(line)
		if key := [3]string{name, line.buyer, purchase(i, line)}; name != "" && !seen[key] {
			seen[key] = true
			counts[[2]string{name, line.buyer}]++
		}
	}
	for key, count := range counts {
		sofar := reached[key[0]]
		sofar[min(count, 2)]++
		reached[key[0]] = sofar
	}
	for name, buyers := range reached {
		rows = append(rows, fmt.Sprintf("%s,%d,%d", name, buyers[1]+buyers[2], buyers[2]))
	}
	return rows
}

func TestRepurchaseAgreesWithANaiveCount(t *testing.T) {
	p, random := storetest.Project(t, "UTC"), rand.New(rand.NewPCG(5, 6))
	var lines []soldLine
	var events []schema.Event
	for order := range 400 {
		line := soldLine{buyer: fmt.Sprint("u", random.IntN(150)), order: fmt.Sprint(order), day: fmt.Sprint("2025-03-0", 1+random.IntN(3))}
		for range 1 + random.IntN(4) {
			line.brand, line.category = fmt.Sprint("b", random.IntN(4)), fmt.Sprint("c", random.IntN(2))
			lines = append(lines, line)
			events = append(events, sale(line.day+" 10:00:00", line.buyer, "purchase", 1, "order_id", line.order, "brand", line.brand, "category", line.category))
		}
	}
	storetest.Insert(t, p, events...)
	for count, purchase := range map[string]func(int, soldLine) string{
		"orders": func(_ int, l soldLine) string { return l.order },
		"days":   func(_ int, l soldLine) string { return l.day },
		"lines":  func(i int, _ soldLine) string { return fmt.Sprint(i) },
	} {
		check := func(by string, group func(soldLine) string, more ...string) {
			table := reporttest.Run(t, p, "repurchase", append(more, "count="+count, "by="+by)...)
			assert.ElementsMatch(t, naiveRepurchase(lines, group, purchase), reporttest.Rows(t, table, by+",buyers,repeat_buyers"), "%s by %s %s", count, by, more)
		}
		check("brand", func(l soldLine) string { return l.brand })
		check("brand,category1", func(l soldLine) string { return l.brand + "," + l.category })
		check("brand", func(l soldLine) string { return map[string]string{"c1": l.brand}[l.category] }, "filter=category1:eq:c1")
		check("sku", func(soldLine) string { return "pen" })
	}
}
