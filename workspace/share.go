package workspace

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"slices"

	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/clickhouse"
)

// Link lets whoever holds its token see one dashboard.
type Link struct {
	Project   string `json:"project"`
	Dashboard string `json:"dashboard"`
	Token     string `json:"token"`
}

func links(s *store.Store) catalog.Records[Link] {
	return catalog.RecordsOf[Link](s.Catalog, "dashboard-link")
}

// TokenOf returns the token of a dashboard's link, or "" if it has none.
func TokenOf(ctx context.Context, p *store.Project, dashboard string) (string, error) {
	link, err := links(p.Store).Get(ctx, p.Name+"/"+dashboard)
	if errors.Is(err, catalog.ErrNotFound) {
		return "", nil
	}
	return link.Token, err
}

func (w *Workspace) markShared(ctx context.Context, p *store.Project) error {
	all, err := clickhouse.Cached(p.Store.Catalog, "links of "+p.Name, func() ([]Link, error) {
		return links(p.Store).List(ctx, p.Name+"/")
	})
	for _, dashboard := range w.Dashboards {
		dashboard.Shared = slices.ContainsFunc(all, func(link Link) bool { return link.Dashboard == dashboard.ID })
	}
	return err
}

// Share gives a dashboard a link, unless it has one.
func Share(ctx context.Context, p *store.Project, dashboard string) error {
	return links(p.Store).Locked(ctx, func() error {
		if token, err := TokenOf(ctx, p, dashboard); err != nil || token != "" {
			return err
		}
		return links(p.Store).Put(ctx, p.Name+"/"+dashboard, Link{
			Project: p.Name, Dashboard: dashboard, Token: rand.Text(),
		})
	})
}

// Revoke ends a dashboard's link for good.
func Revoke(ctx context.Context, p *store.Project, dashboard string) error {
	return links(p.Store).Delete(ctx, p.Name+"/"+dashboard)
}

// FindLink returns the link with a token, or catalog.ErrNotFound.
func FindLink(ctx context.Context, s *store.Store, token string) (Link, error) {
	all, err := links(s).List(ctx, "")
	if err != nil {
		return Link{}, err
	}
	for _, link := range all {
		if subtle.ConstantTimeCompare([]byte(link.Token), []byte(token)) == 1 {
			return link, nil
		}
	}
	return Link{}, catalog.ErrNotFound
}
