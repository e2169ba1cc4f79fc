repo:
  namespace: parlens
  api: v2.0
