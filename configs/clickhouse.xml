<!-- For the ClickHouse server of compose.yaml. Left alone, its logs about itself outgrow a small site's events. -->
<clickhouse>
  <logger>
    <level>warning</level>
    <size>10M</size>
    <count>3</count>
  </logger>
  <mark_cache_size>268435456</mark_cache_size>
  <merge_tree>
    <old_parts_lifetime>60</old_parts_lifetime>
  </merge_tree>
  <asynchronous_insert_log remove="remove"/>
  <asynchronous_metric_log remove="remove"/>
  <background_schedule_pool_log remove="remove"/>
  <error_log remove="remove"/>
  <metric_log remove="remove"/>
  <opentelemetry_span_log remove="remove"/>
  <part_log remove="remove"/>
  <processors_profile_log remove="remove"/>
  <query_log remove="remove"/>
  <query_metric_log remove="remove"/>
  <query_thread_log remove="remove"/>
  <query_views_log remove="remove"/>
  <text_log remove="remove"/>
  <trace_log remove="remove"/>
</clickhouse>
