package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/hashicorp/go-version"

	"footfall/derivations"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/derive"
	"footfall/store/engine"
)

const (
	testedClickHouse = "26.7"
	toleratedSkew    = time.Minute
	rightsRemedy     = "Grant the user ALL ON NAME*.*, where NAME is the database in clickhouse.url, with TABLE ENGINE ON * and SELECT ON system.*"
	clockRemedy      = "Keep the clocks right with NTP: timedatectl set-ntp true"
)

func (v *Visit) checkDatabase(ctx context.Context) {
	settings, remedy := v.Settings, "Check clickhouse.url, password_file and ca_file. The server's native port is usually 9000, or 9440 with ?secure=true."
	if settings.ClickHouse.URL == "" {
		remedy = "See engine.log in " + clickhouse.EngineDir(settings.Data) +
			". If libchdb.so is damaged, install Footfall again."
	}
	if nearestExisting(settings.Data) != settings.Data { // try a folder that is thrown away, rather than make the real one
		var err error
		if settings.Data, err = os.MkdirTemp("", "footfall-doctor-"); err != nil {
			v.fault("ClickHouse", err.Error(), "Set TMPDIR to a folder that can be written to.")
			return
		}
		defer func() {
			_ = engine.WaitForExit(clickhouse.EngineDir(settings.Data))
			_ = os.RemoveAll(settings.Data)
		}()
	}
	s, err := store.Open(ctx, settings, derivations.All())
	if err == nil {
		err = errors.Join(v.checkServer(ctx, s), s.Close())
	}
	if clickhouse.IsDenied(err) {
		v.fault("rights", err.Error(), rightsRemedy)
	} else if err != nil {
		v.fault("ClickHouse", err.Error(), remedy)
	}
}

func (v *Visit) checkServer(ctx context.Context, s *store.Store) error {
	var release string
	var clock time.Time
	if err := s.Catalog.Scan(ctx, "SELECT version(), now64()", nil, &release, &clock); err != nil {
		return err
	}
	found, err := version.NewVersion(release)
	if err != nil || found.LessThan(version.Must(version.NewVersion(testedClickHouse))) {
		v.warn("ClickHouse", "version "+release,
			"Footfall is tested with "+testedClickHouse+". Upgrade the server if queries fail.")
	} else {
		v.ok("ClickHouse", "version "+release)
	}
	if skew := time.Since(clock).Abs(); skew > toleratedSkew {
		v.fault("clock", fmt.Sprintf("this machine and ClickHouse differ by %s", skew.Round(time.Second)), clockRemedy)
	} else {
		v.ok("clock", "agrees with ClickHouse")
	}
	v.check("rights", s.TryRights(ctx), "can make, change and drop databases", rightsRemedy)
	projects, err := s.Projects(ctx)
	for _, info := range projects {
		if err := v.checkProject(ctx, s, info.Name); err != nil {
			v.fault("project", info.Name+": "+err.Error(),
				"Upgrade Footfall if the schema is newer than the program. If tables are damaged, restore a backup.")
		}
	}
	return err
}

func (v *Visit) checkProject(ctx context.Context, s *store.Store, name string) error {
	project, err := s.Project(ctx, name)
	if err != nil {
		return err
	}
	if v.Repair {
		if err := project.Write(ctx, func(context.Context, *store.Writer) error { return nil }); err != nil {
			return err
		}
		if err := derive.RunDerivations(ctx, project); err != nil {
			return err
		}
	}
	interrupted, err := project.Interrupted(ctx)
	if err != nil {
		return err
	}
	totals, err := project.Totals(ctx)
	switch {
	case err != nil:
		return err
	case interrupted:
		v.fault("project", name+": a write was interrupted, and reports may count a part of it",
			"Run the interrupted load again, or: footfall doctor --repair")
	case time.Until(totals.LastChange) > toleratedSkew:
		v.warn("clock", fmt.Sprintf("project %s was last written at %s, which lies in the future", name,
			totals.LastChange.Format(time.RFC3339)), clockRemedy)
	default:
		v.ok("project", fmt.Sprintf("%s: schema current, %s events, %s", name, humanize.Comma(int64(totals.Events)),
			humanize.Bytes(totals.Bytes)))
	}
	return nil
}
