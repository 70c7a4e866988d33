<!-- Query settings for users.d. The embedded engine and compose.yaml both use this file. -->
<clickhouse>
  <profiles>
    <default>
      <!-- The usual gigabytes for each thread would leave a small engine with one. -->
      <max_threads_min_free_memory_per_thread>268435456</max_threads_min_free_memory_per_thread>
      <max_insert_threads_min_free_memory_per_thread>536870912</max_insert_threads_min_free_memory_per_thread>
      <!-- A part whose values outgrow its one dictionary is several times slower to read. -->
      <low_cardinality_max_dictionary_size>65000</low_cardinality_max_dictionary_size>
      <use_statistics>0</use_statistics>
    </default>
  </profiles>
</clickhouse>
