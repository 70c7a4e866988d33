<!-- Server settings for config.d. The embedded engine and compose.yaml both use this file. -->
<clickhouse>
  <mark_cache_size>268435456</mark_cache_size>
  <merge_tree>
    <!-- Replaced parts go soon, so what replaces them must be on disk by then. -->
    <old_parts_lifetime>60</old_parts_lifetime>
    <min_rows_to_fsync_after_merge>1</min_rows_to_fsync_after_merge>
    <!-- Most files of a table with many properties are nearly empty, and need no full buffer. -->
    <min_columns_to_activate_adaptive_write_buffer>100</min_columns_to_activate_adaptive_write_buffer>
    <!-- Column statistics slow every merge, and no report's plan gains from them. -->
    <auto_statistics_types></auto_statistics_types>
    <refresh_statistics_interval>0</refresh_statistics_interval>
    <!-- A deletion that met a full disk holds up all writing, so it must not rest for the usual five minutes. -->
    <max_postpone_time_for_failed_mutations_ms>2000</max_postpone_time_for_failed_mutations_ms>
  </merge_tree>
  <!-- Each idle table asks for work ten times a second at first, and slows down only over an hour. A project has
       some fifty. A write wakes its table at once, and none of them streams. -->
  <background_processing_pool_task_sleep_seconds_when_no_work_multiplier>4</background_processing_pool_task_sleep_seconds_when_no_work_multiplier>
  <background_processing_pool_task_sleep_seconds_when_no_work_max>20</background_processing_pool_task_sleep_seconds_when_no_work_max>
  <background_streaming_processing_pool_task_sleep_seconds_when_no_work_multiplier>1000</background_streaming_processing_pool_task_sleep_seconds_when_no_work_multiplier>
  <background_streaming_processing_pool_task_sleep_seconds_when_no_work_max>3600</background_streaming_processing_pool_task_sleep_seconds_when_no_work_max>
  <!-- Left alone, a server's logs about itself outgrow a small site's events. -->
  <logger>
    <level>warning</level>
    <size>10M</size>
    <count>3</count>
  </logger>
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
