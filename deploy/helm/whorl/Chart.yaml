apiVersion: v2
name: whorl
description: The routers and nodes of a Whorl cluster, on a PostgreSQL that is run apart
version: 0.1.0
# For gRPC probes, and a sleep before a container stops.
kubeVersion: ">=1.30.0-0"
