package main

import (
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
)

// experimentQuestions take a property that each user keeps for the variant. The last is the worst case, in which
// every event is read.
var experimentQuestions = []string{
	"exposure=search&variant=prop.beta&event=pay",
	"exposure=view_item&variant=prop.plan&event=pay&event2=pay&measure2=sum&field2=prop.unit_price" +
		"&event3=add_to_cart&measure3=events",
	"exposure=search&variant=prop.beta&event=checkout&window=7d&filter=prop.network:eq:wifi",
	"exposure=search&variant=prop.beta&event=pay&unit=prop.workspace",
	"exposure=page_view&variant=prop.beta&measure=events",
}

// experiments times that report on SDK traffic.
func (b *bench) experiments(ctx context.Context, f *installation) error {
	heading("Experiments on %s events, best of %d", humanize.Comma(int64(b.events)), b.repeats)
	fmt.Println(targetsHeader)
	for _, question := range experimentQuestions {
		best, err := bestOf(b.repeats, func() (time.Duration, error) {
			_, elapsed, err := f.Get(ctx, reportPath+"experiment?"+question)
			return elapsed, err
		})
		if err != nil {
			return err
		}
		printAtMost("`"+question+"`", best.Seconds(), 1, " s")
	}
	return nil
}
