apiVersion: v2
name: fairlead
description: A team's own Fairlead instance, which has only Roles in the team's namespaces
type: application
version: 0.1.0
