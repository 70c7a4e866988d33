package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// driverQuestions have no rival. Each is to be answered within a second.
var driverQuestions = []string{
	"drivers", "drivers?goal=pay", "drivers?filter=prop.plan:eq:team", "drivers?unit=prop.workspace",
	"drop-off?" + funnelSteps, "drop-off?after=3&" + funnelSteps, "drop-off?unit=prop.workspace&" + funnelSteps,
	"attribution?model=all&event=pay&by=prop.utm_campaign", "attribution?model=all&event=add_to_cart&by=prop.landing",
	"attribution?model=all&event=pay&by=prop.utm_campaign&unit=prop.workspace",
}

// drivers times the searches and attribution, on the load that properties uses.
func (b *bench) drivers(ctx context.Context, f *installation) error {
	heading("Drivers, drop-off and attribution on %s events, best of 2", humanize.Comma(int64(b.events)))
	fmt.Println("| Question | ms |\n|---|--:|")
	var slowest time.Duration
	for _, address := range driverQuestions {
		elapsed, err := bestOf(2, func() (time.Duration, error) {
			_, elapsed, err := f.Get(ctx, reportPath+address)
			return elapsed, err
		})
		if err != nil {
			return err
		}
		fmt.Printf("| `%s` | %s |\n", strings.ReplaceAll(address, funnelSteps, "step=…"), millis(elapsed))
		slowest = max(slowest, elapsed)
	}
	fmt.Println(targetsHeader)
	printAtMost("The slowest", slowest.Seconds(), 1, " s")
	return nil
}
