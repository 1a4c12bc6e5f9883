# Example Prometheus alerts. They assume a scrape job called nod.
# Every replica reports the same figures for a channel, hence max.
groups:
  - name: nod
    rules:
      - alert: NodDown
        expr: absent(up{job="nod"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No nod answers, so every agent that asks is blocked.

      - alert: NodStoreDown
        expr: nod_store_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach its store, so it takes no requests or taps."

      - alert: NodChatDisconnected
        expr: max by (chat) (nod_chat_connected) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Taps in {{ $labels.chat }} reach no replica. Run nod doctor."

      - alert: NodDeliveryLagging
        expr: max by (channel, chat) (nod_delivery_lag_seconds) > 60
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A card for {{ $labels.channel }} has waited {{ $value | humanizeDuration }} to reach {{ $labels.chat }}."

      - alert: NodRequestUnanswered
        expr: max by (channel) (nod_oldest_pending_seconds) > 1800
        labels: {severity: warning}
        annotations:
          summary: "A request in {{ $labels.channel }} has waited {{ $value | humanizeDuration }} for a person."

      - alert: NodRequestsExpiring
        expr: max by (channel) (increase(nod_outcomes_total{outcome="expired"}[1h])) > 5
        labels: {severity: warning}
        annotations:
          summary: "Requests in {{ $labels.channel }} keep expiring unanswered."

      - alert: NodChannelFilling
        expr: max by (channel) (nod_pending_requests) > 80000
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }} is near its limit of 100,000 pending requests."
