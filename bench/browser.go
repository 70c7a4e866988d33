package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/chromedp/chromedp"
)

// whenDrawn resolves to the milliseconds from the start of a navigation to the frame after its last panel.
const whenDrawn = `new Promise((resolve) => {
	const look = () => document.querySelector("[aria-busy=true]") ? setTimeout(look, 5) : requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
	look();
})`

// timeInBrowser opens the overview in Chromium, which shares the processors. Only its files are cached.
func (f *installation) timeInBrowser(ctx context.Context) error {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1440, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.ExecPath(cmp.Or(os.Getenv("FOOTFALL_CHROMIUM"), "chromium")))
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	defer stop()
	tab, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	elapsed, err := bestOf(5, func() (time.Duration, error) {
		time.Sleep(time.Second) // the charts of the visit before are still moving
		if _, err := chromedp.Run(tab, chromedp.Navigate(f.URL+"/p/default")); err != nil {
			return 0, err
		}
		ms, err := chromedp.Run(tab, chromedp.Evaluate[float64](whenDrawn, chromedp.EvalAwaitPromise))
		return time.Duration(ms * float64(time.Millisecond)), err
	})
	if err != nil {
		return fmt.Errorf("opening Chromium, which FOOTFALL_CHROMIUM can name: %w", err)
	}
	fmt.Printf("\nChromium has drawn the overview and all its panels after %s ms, best of 5.\n", millis(elapsed))
	return nil
}
