# For the routers and nodes of a cluster, beside alerts.yml.
groups:
  - name: whorl-cluster
    rules:
      - alert: WhorlDatabaseUnreachable
        expr: whorl_database_reachable == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "The log cannot be read or copied. Read the server's log."}

      - alert: WhorlNodeBehind
        expr: time() - whorl_caught_up_timestamp_seconds > 60 and whorl_ready == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A node does not keep up with the log, and so turns searches away."}
