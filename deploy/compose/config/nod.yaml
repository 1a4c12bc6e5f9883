# A start: one channel, in the console. Until there are people, nod prints a
# sign-in link for whoever reads its output. See docs/configuration.md.
channels:
  default:
    mode: ask
    timeout: 1h
