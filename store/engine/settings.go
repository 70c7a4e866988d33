package engine

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"html"
	"os"
	"path/filepath"

	"footfall/configs"
)

// Reserve is how many bytes of the disk inserts, merges and the spool leave free.
var Reserve = reserve(guarded)

// With a guard, the reserve only leaves the engine room to start and to answer. Without one a failed write
// would go unnoticed, so it must also cover what is being written when the limit is reached.
func reserve(guarded bool) uint64 {
	if guarded {
		return 32 << 20
	}
	return 2 << 30
}

// serverSettings and userSettings hold only what sets the engine apart from a server. Package configs has the rest.
const serverSettings = `<clickhouse>
  <path>%[1]s/data/</path>
  <listen_host>127.0.0.1</listen_host>
  <tcp_port>0</tcp_port>
  <users_config>users.xml</users_config>
  <max_server_memory_usage>%[2]d</max_server_memory_usage>
  <background_pool_size>16</background_pool_size>
  <background_schedule_pool_size>16</background_schedule_pool_size>
  <storage_configuration>
    <disks><default><keep_free_space_bytes>%[3]d</keep_free_space_bytes></default></disks>
  </storage_configuration>
  <backups><allowed_path>%[1]s/backups/</allowed_path></backups>
</clickhouse>
`

// clickhouse-local signs in as "default" without a password, so that account is limited to this one session.
const userSettings = `<clickhouse>
  <profiles>
    <default>
      <poll_interval>1</poll_interval>
      <local_filesystem_read_method>pread</local_filesystem_read_method>
      <min_free_disk_space_for_temporary_data>%[2]d</min_free_disk_space_for_temporary_data>
      <implicit_select>0</implicit_select>
      <allow_introspection_functions>0</allow_introspection_functions>
    </default>
    <boot><max_sessions_for_user>1</max_sessions_for_user></boot>
  </profiles>
  <quotas><default/></quotas>
  <users>
    <default>
      <no_password/><networks><ip>127.0.0.1</ip></networks>
      <profile>boot</profile><quota>default</quota>
      <grants><query>GRANT SYSTEM LISTEN ON *.*</query></grants>
    </default>
    <app>
      <password_sha256_hex>%[1]x</password_sha256_hex>
      <networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota>
    </app>
  </users>
</clickhouse>
`

const startQueries = `SYSTEM START LISTEN TCP;
SELECT getServerPort('tcp_port') INTO OUTFILE 'port' TRUNCATE FORMAT TSV;
`

// writeSettings runs before every start: the engine would ignore a missing file and listen without a password.
func (e *Engine) writeSettings() error {
	var err error
	for name, content := range map[string][]byte{
		"config.xml":            fmt.Appendf(nil, serverSettings, html.EscapeString(e.dir), e.memory, Reserve),
		"config.d/footfall.xml": configs.ClickHouse,
		"users.xml":             fmt.Appendf(nil, userSettings, sha256.Sum256([]byte(e.Password)), Reserve),
		"users.d/footfall.xml":  configs.ClickHouseProfile,
		"start.sql":             []byte(startQueries),
	} {
		path := e.path(name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600))
	}
	return err
}
