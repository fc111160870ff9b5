# The config of the coordinator in compose.yaml. Confined steps do not see /run.
database:
  command: echo "postgresql://praxis:$(cat /run/secrets/database-password)@postgres/praxis"
