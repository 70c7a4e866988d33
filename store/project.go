package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // zones must not depend on what the host has installed

	"footfall/query"
	"footfall/store/catalog"
	"footfall/store/clickhouse"
)

// DefaultProject is used when a command names none.
const DefaultProject = "default"

// These say what is wrong with a new project.
var (
	ErrProjectName = errors.New("use up to 63 lower-case letters, digits, - and _")
	ErrTimezone    = errors.New("use a name such as UTC or Asia/Shanghai")
)

// ProjectInfo is a project's entry in the catalogue.
type ProjectInfo struct {
	Name      string       `json:"name"`
	Timezone  string       `json:"timezone"`
	WeekStart time.Weekday `json:"week_start"`
	Database  string       `json:"database"`
	Privacy   Privacy      `json:"privacy,omitzero"`
	// Public lets anyone read the project's reports without signing in.
	Public bool `json:"public"`
	// Fictional says that the project's people are invented, as the demo's are, so that strangers may see them.
	Fictional bool `json:"fictional,omitempty"`
	// LeftOut is the id of the segment that reports leave out by default, or 0.
	LeftOut uint64 `json:"left_out,omitempty"`
	// Units are what the project usually counts besides users, and DefaultUnit the field by which its pages count.
	Units       query.UnitNames `json:"units,omitempty"`
	DefaultUnit string          `json:"default_unit,omitempty"`
	// PageParameters are the query parameters that tell pages apart.
	PageParameters []string `json:"page_parameters,omitempty"`
}

// Project is an open project.
type Project struct {
	ProjectInfo
	DB       *clickhouse.Database
	Store    *Store
	Location *time.Location
	Audience Audience

	// staged is set while the database is being filled, before the catalogue points to it.
	staged bool
}

var projectName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,62}$`)

// projects decides where writes go and which databases are dropped, so it is never answered from memory.
func (s *Store) projects() catalog.Records[ProjectInfo] { return projectsIn(s.Catalog).Uncached() }

func projectsIn(db *clickhouse.Database) catalog.Records[ProjectInfo] {
	return catalog.RecordsOf[ProjectInfo](db, "project")
}

// Keys returns the project's API keys.
func (p *Project) Keys() catalog.Keys { return catalog.KeysOf(p.Store.Catalog, p.Name) }

// EventNames returns the readable names that the project gives to events.
func (p *Project) EventNames() catalog.EventNameStore {
	return catalog.EventNamesOf(p.Store.Catalog, p.Name)
}

// Projects lists the catalogue's projects by name.
func (s *Store) Projects(ctx context.Context) ([]ProjectInfo, error) {
	return s.projects().List(ctx, "")
}

// Entry returns a project's entry in the catalogue, mostly from memory. An unknown name is ErrNotFound.
func (s *Store) Entry(ctx context.Context, name string) (ProjectInfo, error) {
	return projectsIn(s.Catalog).Get(ctx, name)
}

// Project opens a project and migrates its database. An unknown name is ErrNotFound.
func (s *Store) Project(ctx context.Context, name string) (*Project, error) {
	info, err := s.Entry(ctx, name)
	if err != nil {
		return nil, err
	}
	return s.openProject(ctx, info)
}

// CreateProject adds a project, or returns ErrExists. Without a time zone it takes the machine's.
func (s *Store) CreateProject(ctx context.Context, info ProjectInfo) (*Project, error) {
	if !projectName.MatchString(info.Name) {
		return nil, fmt.Errorf("project name %q: %w", info.Name, ErrProjectName)
	}
	info.Timezone = cmp.Or(info.Timezone, machineZone())
	if err := CheckTimezone(info.Timezone); err != nil {
		return nil, err
	}
	info.Database = s.newDatabaseName()
	err := s.projects().Locked(ctx, func() error {
		if _, err := s.projects().Get(ctx, info.Name); !errors.Is(err, catalog.ErrNotFound) {
			return cmp.Or(err, fmt.Errorf("project %q %w", info.Name, catalog.ErrExists))
		}
		return s.projects().Put(ctx, info.Name, info)
	})
	if err != nil {
		return nil, err
	}
	return s.openProject(ctx, info)
}

// UpdateProject changes a project's entry in the catalogue, whichever database it points to.
func (s *Store) UpdateProject(ctx context.Context, name string, change func(*ProjectInfo) error) error {
	return s.projects().Update(ctx, name, change)
}

// SetPublic opens a project to readers who are not signed in, or closes it.
func (s *Store) SetPublic(ctx context.Context, name string, public bool) error {
	return s.UpdateProject(ctx, name, func(info *ProjectInfo) error {
		info.Public = public
		return nil
	})
}

func (s *Store) openProject(ctx context.Context, info ProjectInfo) (*Project, error) {
	location, err := time.LoadLocation(info.Timezone)
	if err != nil {
		return nil, err
	}
	db, err := s.Database(ctx, info.Database, clickhouse.ProjectSchema)
	if err != nil {
		return nil, err
	}
	project := &Project{ProjectInfo: info, DB: db, Store: s, Location: location}
	if err := db.FinishUpgrade(func() error { return project.upgrade(ctx) }); err != nil {
		return nil, fmt.Errorf("upgrading project %s: %w", info.Name, err)
	}
	return project, nil
}

func (s *Store) newDatabaseName() string {
	return s.Catalog.Name() + "_" + strings.ToLower(rand.Text()[:10])
}

// CheckTimezone accepts the names of the time zone database.
func CheckTimezone(name string) error {
	if _, err := time.LoadLocation(name); err != nil || name == "Local" || name == "" {
		return fmt.Errorf("unknown time zone %q: %w", name, ErrTimezone)
	}
	return nil
}

// machineZone finds the zone's name, which time.Local does not tell.
func machineZone() string {
	link, _ := os.Readlink("/etc/localtime")
	for _, candidate := range []string{strings.TrimPrefix(os.Getenv("TZ"), ":"), link} {
		if _, name, isPath := strings.Cut(candidate, "zoneinfo/"); isPath {
			candidate = name
		}
		if _, err := time.LoadLocation(candidate); err == nil && candidate != "" {
			return strings.Replace(candidate, "Etc/UTC", "UTC", 1)
		}
	}
	return "UTC"
}
