global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files: [alerts.yaml]

scrape_configs:
  # The alerts look for "ackgate" in the job's name.
  - job_name: ackgate
    static_configs:
      - targets: ["ackgate:8081"]
