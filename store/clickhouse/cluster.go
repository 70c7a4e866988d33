package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrLayout says that a project's data does not lie where the configured cluster would look for it.
var ErrLayout = errors.New("to change a project's shards, back it up with the old cluster and restore it with the new one")

// cluster is the set of shards that clickhouse.cluster names, as it was when the store was opened.
type cluster struct {
	name    string
	catalog *Database
	members []member
	// servers has a pool for each shard, outside any project.
	servers []*Database
}

type member struct {
	Address string `ch:"address"`
	Weight  uint32 `ch:"shard_weight"`
	Replica uint32 `ch:"replica_num"`
}

// clusterSettings override those of clickhouse.url, because exact numbers depend on them.
var clusterSettings = Settings{
	"skip_unavailable_shards":       0,
	"distributed_foreground_insert": 1,
	// Subqueries run on the entry server, which alone has the small tables.
	"prefer_global_in_and_join": 1,
	"distributed_product_mode":  "global",
	// An event that changes its user must change its shard.
	"parallel_distributed_insert_select": 0,
	// A condition that is pushed into both halves of a UNION ALL loses the rows of one.
	"allow_push_predicate_ast_for_distributed_subqueries": 0,
	// The same plan serves whether or not the entry server is a shard too.
	"prefer_localhost_replica": 0,
}

func (s *Server) joinCluster(ctx context.Context, name string) (err error) {
	c := &cluster{name: name, catalog: s.Catalog}
	if c.members, err = c.list(ctx); err != nil {
		return err
	}
	if len(c.members) == 0 {
		return fmt.Errorf("clickhouse.cluster: the server knows no cluster %q: add it to remote_servers", name)
	}
	// A replica that lags would give a smaller number.
	if slices.ContainsFunc(c.members, func(m member) bool { return m.Replica > 1 }) {
		return fmt.Errorf("clickhouse.cluster: %q must list one replica of each shard: see docs/scaling.md", name)
	}
	s.cluster = c
	c.servers, err = s.connectShards("system")
	return err
}

func (c *cluster) list(ctx context.Context) ([]member, error) {
	return Select[member](ctx, c.catalog, `
		SELECT concat(if(host_name LIKE '%:%', concat('[', host_name, ']'), host_name), ':', toString(port)) AS address,
			shard_weight, replica_num
		FROM system.clusters WHERE cluster = ? ORDER BY shard_num, replica_num`, c.name)
}

// checkUnchanged is needed because ClickHouse reads remote_servers again while it runs.
func (c *cluster) checkUnchanged(ctx context.Context) error {
	if c == nil {
		return nil
	}
	members, err := c.list(ctx)
	if err == nil && !slices.Equal(members, c.members) {
		return fmt.Errorf("the shards of cluster %q have changed since Footfall started: restart it", c.name)
	}
	return err
}

// layout describes all that decides on which shard a user lies. It is kept with the data.
func (c *cluster) layout() string {
	if c == nil {
		return "no cluster"
	}
	var weights []uint32
	for _, m := range c.members {
		weights = append(weights, m.Weight)
	}
	return fmt.Sprintf("cluster %s with %d shards of weights %v", c.name, len(c.members), weights)
}

func (s *Server) connectShards(name string) (shards []*Database, err error) {
	for _, m := range s.cluster.members {
		options := s.options
		options.Addr, options.DialContext = []string{m.Address}, dialer(options.TLS)
		shard, err := s.connectWith(options, name)
		if err != nil {
			return shards, err
		}
		shards = append(shards, shard)
	}
	return shards, nil
}

// findShards connects a project's database to its shards. A new one is spread over the cluster, and one
// that was made without a cluster stays whole on the entry server.
func (s *Server) findShards(ctx context.Context, db *Database) error {
	if db.shards != nil {
		return nil
	}
	var engine, layout string
	err := s.Catalog.Scan(ctx, "SELECT engine, comment FROM system.tables WHERE database = ? AND name = 'events'",
		[]any{db.name}, &engine, &layout)
	switch {
	case err != nil || strings.HasSuffix(engine, "MergeTree"):
		return err
	case engine == "":
		return s.spread(ctx, db)
	case layout != s.cluster.layout():
		return fmt.Errorf("database %s lies on %s, but clickhouse.cluster gives %s: %w", db.name, layout,
			s.cluster.layout(), ErrLayout)
	}
	return s.attachShards(ctx, db)
}

// spread gives a database without events a sibling on every shard, if there is a cluster.
func (s *Server) spread(ctx context.Context, db *Database) error {
	if s.cluster == nil {
		return nil
	}
	err := onEach(s.cluster.servers, func(i int, server *Database) error {
		return server.Exec(ctx, createDatabaseSQL(db.name+shardSuffix)+" COMMENT ?", shardLabel(i))
	})
	if err != nil {
		return err
	}
	return s.attachShards(ctx, db)
}

func shardLabel(index int) string { return fmt.Sprint("shard ", index+1) }

func (s *Server) attachShards(ctx context.Context, db *Database) error {
	err := onEach(s.cluster.servers, func(i int, server *Database) error {
		label := "nothing"
		err := server.Scan(ctx, "SELECT comment FROM system.databases WHERE name = ?", []any{db.name + shardSuffix},
			&label)
		if err == nil && label != shardLabel(i) {
			return fmt.Errorf("it holds %s of database %s: %w", label, db.name, ErrLayout)
		}
		return err
	})
	if err == nil {
		db.cluster = s.cluster
		db.shards, err = s.connectShards(db.name + shardSuffix)
	}
	return err
}

// dropSiblings removes what the shards hold of a database.
func (c *cluster) dropSiblings(ctx context.Context, name, sync string) error {
	if c == nil {
		return nil
	}
	return execOnEach(ctx, c.servers, "DROP DATABASE IF EXISTS "+name+shardSuffix+sync)
}
