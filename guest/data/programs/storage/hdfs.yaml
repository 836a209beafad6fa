names: [hdfs, hadoop]
traits: [one-dash]
commands:
  - dfs|fs -rm|-rmr|-expunge: delete storage
  - namenode -format: delete storage
examples:
  hdfs dfs -rm -r /data: delete storage
