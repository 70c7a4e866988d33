//go:build linux

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"footfall/bench/drive"
)

var victims = []string{"engine", "engine", "engine", "server", "server", "loader", "loader", "unloader", "unloader", "follower", "shop"}

// causeFaults pauses after each full disk, and at the end, until the installation shows that it works again.
func (s *soak) causeFaults(ctx context.Context, workers []*worker) error {
	random := randomFor(0)
	s.killed = map[string]int{}
	filled := 0
	for kill := 1; kill <= *kills; kill++ {
		full := filled < kill*(*fills+1) / *kills && filled < *fills
		var err error
		if full {
			filled++
			err = s.killOnFullDisk(ctx, random, filled)
		} else {
			rest(ctx, time.Duration(random.ExpFloat64()*float64(*pause)))
			err = s.killOne(ctx, random, victims)
		}
		if err == nil && (full || kill == *kills) {
			start := time.Now()
			err = awaitProgress(ctx, workers)
			fmt.Printf("%d kills, %d full disks: waited %.1f s for all work to go on\n", kill, filled, time.Since(start).Seconds())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// killOne counts only a process that was alive.
func (s *soak) killOne(ctx context.Context, random *rand.Rand, among []string) error {
	return drive.Await(ctx, patience, func() error {
		victim := among[random.IntN(len(among))]
		err := os.ErrProcessDone
		if victim == "engine" {
			err = s.killEngine()
		} else if process, running := s.running.LoadAndDelete(victim); running {
			err = process.(*os.Process).Kill()
		}
		if err == nil {
			s.killed[victim]++
		}
		return err
	})
}

// killEngine remembers its last victim, because a dead orphan still takes signals.
func (s *soak) killEngine() error {
	pid, err := s.EnginePID()
	if err != nil || pid == s.deadEngine {
		return os.ErrProcessDone
	}
	s.deadEngine = pid
	return s.KillEngine()
}

// killOnFullDisk keeps the disk full for some seconds, with a kill in the middle. Every other time it begins by
// leaving a little, as when a disk fills slowly: the engine then refuses inserts, but no write fails yet.
func (s *soak) killOnFullDisk(ctx context.Context, random *rand.Rand, round int) error {
	var spare int64
	if round%2 == 0 {
		spare = random.Int64N(34 << 20)
	}
	hold := func(spare int64) (err error) {
		for end := time.Now().Add(time.Second + time.Duration(random.Int64N(int64(2*time.Second)))); err == nil && time.Now().Before(end); {
			err = s.disk.fill(spare)
			rest(ctx, 50*time.Millisecond)
		}
		return err
	}
	if err := hold(spare); err != nil {
		return err
	}
	victim := []string{"server", "engine", "follower"}[round%3]
	if err := s.killOne(ctx, random, []string{victim, victim, victim, victim, victim, "server"}); err != nil {
		return err
	}
	if err := hold(0); err != nil {
		return err
	}
	return s.disk.free()
}

// awaitProgress fails unless every worker has something acknowledged, with nobody's help.
func awaitProgress(ctx context.Context, workers []*worker) error {
	before := make([]int64, len(workers))
	for i, w := range workers {
		before[i] = w.acknowledged.Load()
	}
	return drive.Await(ctx, patience, func() error {
		for i, w := range workers {
			if w.acknowledged.Load() == before[i] {
				return fmt.Errorf("the %s did not recover", w.name)
			}
		}
		return nil
	})
}

func rest(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
