package main

import "fmt"

const targetsHeader = "\n| Measure | Result | Target | |\n|---|--:|--:|---|"

var verdicts = map[bool]string{true: "met", false: "missed"}

func printAtLeast(name string, speedUp, least float64) {
	fmt.Printf("| %s | %.2fx | at least %gx | %s |\n", name, speedUp, least, verdicts[speedUp >= least])
}

func printAtMost(name string, figure, most float64, unit string) {
	fmt.Printf("| %s | %.2f%s | at most %g%[3]s | %[5]s |\n", name, figure, unit, most, verdicts[figure <= most])
}
