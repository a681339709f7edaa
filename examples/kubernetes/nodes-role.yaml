# Optional: lets Forestall see which nodes there are. Bind it with a ClusterRoleBinding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: forestall-nodes }
rules:
  - { apiGroups: [""], resources: [nodes], verbs: [list] }
