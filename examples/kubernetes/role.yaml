# All that Forestall needs, in one namespace: kubectl apply -n NAMESPACE -f role.yaml
apiVersion: v1
kind: ServiceAccount
metadata: { name: forestall }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: forestall }
rules:
  - { apiGroups: [batch], resources: [jobs], verbs: [create, list, watch, delete] }
  - { apiGroups: [""], resources: [pods], verbs: [list, watch, delete, deletecollection] }
  - { apiGroups: [""], resources: [pods/log], verbs: [get] }
  - { apiGroups: [""], resources: [events], verbs: [list, watch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: forestall }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: forestall }
subjects: [{ kind: ServiceAccount, name: forestall }]
