package storetest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/config"
	"footfall/store/clickhouse"
	"footfall/store/engine"
)

// sharded puts every installation that this package opens on three engines. The variable is read
// during a test, because only then does go test's cache notice it.
func sharded() bool { return os.Getenv("FOOTFALL_TEST_SHARDS") != "" }

// The clusters that the engines know. The first engine is the data folder's own, and the entry server.
const (
	ThreeShards = "three"
	TwoShards   = "two"
)

// Cluster is three engines that know of each other.
type Cluster struct {
	// Data holds each engine's data folder.
	Data    [3]string
	engines []*engine.Engine
}

// clusters holds the Cluster of a data folder.
var clusters sync.Map

// NewCluster starts a cluster until the test ends. Open uses it when given the first data folder.
func NewCluster(t testing.TB) *Cluster {
	t.Helper()
	c := newCluster(t.TempDir())
	t.Cleanup(func() { require.NoError(t, c.stop()) })
	require.NoError(t, c.start())
	return c
}

func newCluster(data string) *Cluster {
	c := &Cluster{Data: [3]string{data, filepath.Join(data, "shard2"), filepath.Join(data, "shard3")}}
	clusters.Store(data, c)
	return c
}

func (c *Cluster) start() error {
	ports, err := freePorts(len(c.Data))
	if err != nil {
		return err
	}
	password := rand.Text()
	var shards []any
	for _, port := range ports {
		shards = append(shards, fmt.Sprintf(
			"<shard><replica><host>127.0.0.1</host><port>%d</port><user>%s</user><password>%s</password></replica></shard>", port, engine.User, password))
	}
	servers := fmt.Sprintf("<remote_servers><three>%s%s%s</three><two>%[1]s%[2]s</two></remote_servers>", shards...)
	for i, data := range c.Data {
		dir := clickhouse.EngineDir(data)
		err := errors.Join(
			configure(data, "cluster.xml", setting("tcp_port", ports[i])+servers),
			os.WriteFile(filepath.Join(dir, "password"), []byte(password), 0o600))
		if err != nil {
			return err
		}
		attached, err := engine.Attach(context.Background(), dir, uint64(config.Default().ClickHouse.EngineMemory))
		if err != nil {
			return err
		}
		c.engines = append(c.engines, attached)
	}
	return c.Revive()
}

// Kill ends an engine as a crash would, and waits until it is gone.
func (c *Cluster) Kill(t testing.TB, index int) {
	t.Helper()
	KillEngine(t, c.Data[index])
	require.NoError(t, engine.WaitForExit(clickhouse.EngineDir(c.Data[index])))
}

// Revive starts the engines that are not running.
func (c *Cluster) Revive() error {
	for _, e := range c.engines {
		conn, err := e.Dial(context.Background())
		if err != nil {
			return err
		}
		_ = conn.Close()
	}
	return nil
}

func (c *Cluster) stop() (err error) {
	for _, e := range c.engines {
		err = errors.Join(err, e.Close())
	}
	for i := range c.engines {
		err = errors.Join(err, engine.WaitForExit(clickhouse.EngineDir(c.Data[i])))
	}
	return err
}

func freePorts(count int) (ports []int, err error) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}
