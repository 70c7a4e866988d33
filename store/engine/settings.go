package engine

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"html"
	"os"
)

const serverSettings = `<clickhouse>
  <path>%[1]s/data/</path>
  <listen_host>127.0.0.1</listen_host>
  <tcp_port>0</tcp_port>
  <users_config>users.xml</users_config>
  <max_server_memory_usage>%[2]d</max_server_memory_usage>
  <mark_cache_size>268435456</mark_cache_size>
  <background_pool_size>16</background_pool_size>
  <background_schedule_pool_size>16</background_schedule_pool_size>
  <merge_tree>
    <!-- Replaced parts go soon, so what replaces them must be on disk by then. -->
    <old_parts_lifetime>60</old_parts_lifetime>
    <min_rows_to_fsync_after_merge>1</min_rows_to_fsync_after_merge>
    <!-- Most files of a table with many properties are nearly empty, and need no full buffer. -->
    <min_columns_to_activate_adaptive_write_buffer>100</min_columns_to_activate_adaptive_write_buffer>
    <!-- Column statistics slow every merge, and no report's plan gains from them. -->
    <auto_statistics_types></auto_statistics_types>
    <!-- A deletion that met a full disk holds up all writing, so it must not rest for the usual five minutes. -->
    <max_postpone_time_for_failed_mutations_ms>2000</max_postpone_time_for_failed_mutations_ms>
  </merge_tree>
  <!-- Inserts stop a little before the disk is full, which leaves the engine room to start and to answer. -->
  <storage_configuration><disks><default><keep_free_space_bytes>33554432</keep_free_space_bytes></default></disks></storage_configuration>
  <backups><allowed_path>%[1]s/backups/</allowed_path></backups>
</clickhouse>
`

// clickhouse-local signs in as "default" without a password, so that account is limited to this one session.
const userSettings = `<clickhouse>
  <profiles>
    <default>
      <poll_interval>1</poll_interval>
      <!-- The usual gigabytes for each thread would leave a small engine with one. -->
      <max_threads_min_free_memory_per_thread>268435456</max_threads_min_free_memory_per_thread>
      <max_insert_threads_min_free_memory_per_thread>536870912</max_insert_threads_min_free_memory_per_thread>
      <!-- A part whose values outgrow its one dictionary is several times slower to read. -->
      <low_cardinality_max_dictionary_size>65000</low_cardinality_max_dictionary_size>
      <use_statistics>0</use_statistics>
      <local_filesystem_read_method>pread</local_filesystem_read_method>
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
      <password_sha256_hex>%x</password_sha256_hex>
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
	return errors.Join(
		os.WriteFile(e.path("config.xml"), fmt.Appendf(nil, serverSettings, html.EscapeString(e.dir), e.memory), 0o600),
		os.WriteFile(e.path("users.xml"), fmt.Appendf(nil, userSettings, sha256.Sum256([]byte(e.Password))), 0o600),
		os.WriteFile(e.path("start.sql"), []byte(startQueries), 0o600),
	)
}
