# Scrapes a whorld that runs with --metrics-listen=127.0.0.1:9464. The alerts expect this job name.
scrape_configs:
  - job_name: whorl
    scrape_interval: 15s
    static_configs:
      - targets: ["127.0.0.1:9464"]

rule_files:
  - alerts.yml
  - cluster-alerts.yml
