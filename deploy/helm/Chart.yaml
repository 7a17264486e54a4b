apiVersion: v2
name: glovebox
description: An MCP server over HTTP that gives each agent a private Linux desktop in a pod
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
