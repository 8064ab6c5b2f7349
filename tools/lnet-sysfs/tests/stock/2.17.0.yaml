statistics:
    msgs_alloc: 0
    msgs_max: 6
    rst_alloc: 33
    errors: 0
    send_count: 285
    resend_count: 0
    response_timeout_count: 0
    local_interrupt_count: 0
    local_dropped_count: 0
    local_aborted_count: 0
    local_no_route_count: 0
    local_timeout_count: 0
    local_error_count: 0
    remote_dropped_count: 0
    remote_error_count: 0
    remote_timeout_count: 0
    network_timeout_count: 0
    failed_resends: 0
    successful_resends: 0
    recv_count: 411
    route_count: 0
    drop_count: 0
    send_length: 1492824
    recv_length: 1259416
    route_length: 0
    drop_length: 0
routing:
    - cpt[0]:
          tiny:
              npages: 0
              nbuffers: 512
              credits: 512
              mincredits: 512
          small:
              npages: 1
              nbuffers: 4096
              credits: 4096
              mincredits: 4096
          large:
              npages: 256
              nbuffers: 256
              credits: 256
              mincredits: 256
    - cpt[1]:
          tiny:
              npages: 0
              nbuffers: 512
              credits: 512
              mincredits: 512
          small:
              npages: 1
              nbuffers: 4096
              credits: 4096
              mincredits: 4096
          large:
              npages: 256
              nbuffers: 256
              credits: 256
              mincredits: 256
    - enable: 1
buffers:
    tiny: 1024
    small: 8192
    large: 512
net:
-     net type: lo
      local NI(s):
      -     nid: 0@lo
            status: up
            statistics:
                  send_count: 22
                  recv_count: 22
                  drop_count: 0
                  put_egress_samples: 18
                  put_egress_min_nsec: 8913
                  put_egress_max_nsec: 5405544
                  put_egress_avg_nsec: 639275
                  get_rtt_samples: 2
                  get_rtt_min_nsec: 45226
                  get_rtt_max_nsec: 630135
                  get_rtt_avg_nsec: 337680
                  put_ack_samples: 0
                  put_ack_min_nsec: 0
                  put_ack_max_nsec: 0
                  put_ack_avg_nsec: 0
            udsp info:
                  net priority: -1
                  nid priority: -1
            sent_stats:
                  put: 18
                  get: 4
                  reply: 0
                  ack: 0
                  hello: 0
            received_stats:
                  put: 18
                  get: 2
                  reply: 2
                  ack: 0
                  hello: 0
            dropped_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            health stats:
                  fatal_error: 0
                  health value: 1000
                  interrupts: 0
                  dropped: 0
                  aborted: 0
                  no route: 0
                  timeouts: 0
                  error: 0
                  ping_count: 0
                  next_ping: 0
            tunables:
                  peer_timeout: 0
                  peer_credits: 0
                  peer_buffer_credits: 0
                  credits: 0
            dev cpt: -1
            CPT: "[0,1]"
-     net type: o2ib
      local NI(s):
      -     nid: 192.168.1.2@o2ib
            status: down
            interfaces:
                  0: ib0
            statistics:
                  send_count: 44
                  recv_count: 74
                  drop_count: 0
                  put_egress_samples: 37
                  put_egress_min_nsec: 2300096
                  put_egress_max_nsec: 42661985
                  put_egress_avg_nsec: 16865951
                  get_rtt_samples: 3
                  get_rtt_min_nsec: 50438668
                  get_rtt_max_nsec: 253087855
                  get_rtt_avg_nsec: 132643603
                  put_ack_samples: 6
                  put_ack_min_nsec: 5677722
                  put_ack_max_nsec: 26281774
                  put_ack_avg_nsec: 16716264
            udsp info:
                  net priority: -1
                  nid priority: -1
            sent_stats:
                  put: 37
                  get: 7
                  reply: 0
                  ack: 0
                  hello: 0
            received_stats:
                  put: 42
                  get: 4
                  reply: 22
                  ack: 6
                  hello: 0
            dropped_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            health stats:
                  fatal_error: 0
                  health value: 1000
                  interrupts: 0
                  dropped: 0
                  aborted: 0
                  no route: 0
                  timeouts: 0
                  error: 0
                  ping_count: 0
                  next_ping: 0
            tunables:
                  peer_timeout: 180
                  peer_credits: 8
                  peer_buffer_credits: 0
                  credits: 256
            lnd tunables:
                  peercredits_hiw: 4
                  concurrent_sends: 8
                  map_on_demand: true
                  fmr_pool_size: 512
                  fmr_flush_trigger: 384
                  fmr_cache: 1
                  ntx: 512
                  conns_per_peer: 2
                  timeout: 50
                  tos: -1
            dev cpt: -1
            CPT: "[0,1]"
      -     nid: 192.168.1.3@o2ib
            status: up
            interfaces:
                  0: ib1
            statistics:
                  send_count: 40
                  recv_count: 69
                  drop_count: 0
                  put_egress_samples: 32
                  put_egress_min_nsec: 7592773
                  put_egress_max_nsec: 63888008
                  put_egress_avg_nsec: 21002080
                  get_rtt_samples: 1
                  get_rtt_min_nsec: 62136768
                  get_rtt_max_nsec: 62136768
                  get_rtt_avg_nsec: 62136768
                  put_ack_samples: 1
                  put_ack_min_nsec: 10273178
                  put_ack_max_nsec: 10273178
                  put_ack_avg_nsec: 10273178
            udsp info:
                  net priority: -1
                  nid priority: -1
            sent_stats:
                  put: 32
                  get: 8
                  reply: 0
                  ack: 0
                  hello: 0
            received_stats:
                  put: 41
                  get: 7
                  reply: 20
                  ack: 1
                  hello: 0
            dropped_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            health stats:
                  fatal_error: 0
                  health value: 1000
                  interrupts: 0
                  dropped: 0
                  aborted: 0
                  no route: 0
                  timeouts: 0
                  error: 0
                  ping_count: 0
                  next_ping: 0
            tunables:
                  peer_timeout: 180
                  peer_credits: 8
                  peer_buffer_credits: 0
                  credits: 256
            lnd tunables:
                  peercredits_hiw: 4
                  concurrent_sends: 8
                  map_on_demand: true
                  fmr_pool_size: 512
                  fmr_flush_trigger: 384
                  fmr_cache: 1
                  ntx: 512
                  conns_per_peer: 1
                  timeout: 50
                  tos: -1
            dev cpt: -1
            CPT: "[0,1]"
      -     nid: 192.168.1.4@o2ib
            status: down
            interfaces:
                  0: ib2
            statistics:
                  send_count: 39
                  recv_count: 69
                  drop_count: 0
                  put_egress_samples: 31
                  put_egress_min_nsec: 7203212
                  put_egress_max_nsec: 213945046
                  put_egress_avg_nsec: 27222649
                  get_rtt_samples: 1
                  get_rtt_min_nsec: 73457328
                  get_rtt_max_nsec: 73457328
                  get_rtt_avg_nsec: 73457328
                  put_ack_samples: 1
                  put_ack_min_nsec: 14242885
                  put_ack_max_nsec: 14242885
                  put_ack_avg_nsec: 14242885
            udsp info:
                  net priority: -1
                  nid priority: -1
            sent_stats:
                  put: 31
                  get: 8
                  reply: 0
                  ack: 0
                  hello: 0
            received_stats:
                  put: 47
                  get: 7
                  reply: 14
                  ack: 1
                  hello: 0
            dropped_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            health stats:
                  fatal_error: 0
                  health value: 1000
                  interrupts: 0
                  dropped: 0
                  aborted: 0
                  no route: 0
                  timeouts: 0
                  error: 0
                  ping_count: 0
                  next_ping: 0
            tunables:
                  peer_timeout: 180
                  peer_credits: 8
                  peer_buffer_credits: 0
                  credits: 256
            lnd tunables:
                  peercredits_hiw: 4
                  concurrent_sends: 8
                  map_on_demand: true
                  fmr_pool_size: 512
                  fmr_flush_trigger: 384
                  fmr_cache: 1
                  ntx: 512
                  conns_per_peer: 1
                  timeout: 50
                  tos: -1
            dev cpt: -1
            CPT: "[0,1]"
-     net type: tcp
      local NI(s):
      -     nid: 192.168.8.2@tcp
            status: down
            interfaces:
                  0: eth0
            statistics:
                  send_count: 140
                  recv_count: 177
                  drop_count: 0
                  put_egress_samples: 94
                  put_egress_min_nsec: 202738
                  put_egress_max_nsec: 18071233
                  put_egress_avg_nsec: 2870936
                  get_rtt_samples: 1
                  get_rtt_min_nsec: 12214547
                  get_rtt_max_nsec: 12214547
                  get_rtt_avg_nsec: 12214547
                  put_ack_samples: 17
                  put_ack_min_nsec: 4159615
                  put_ack_max_nsec: 38708413
                  put_ack_avg_nsec: 16485971
            udsp info:
                  net priority: -1
                  nid priority: -1
            sent_stats:
                  put: 95
                  get: 45
                  reply: 0
                  ack: 0
                  hello: 0
            received_stats:
                  put: 115
                  get: 44
                  reply: 1
                  ack: 17
                  hello: 0
            dropped_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            health stats:
                  fatal_error: 0
                  health value: 1000
                  interrupts: 0
                  dropped: 0
                  aborted: 0
                  no route: 0
                  timeouts: 0
                  error: 0
                  ping_count: 0
                  next_ping: 0
            tunables:
                  peer_timeout: 180
                  peer_credits: 8
                  peer_buffer_credits: 0
                  credits: 256
            lnd tunables:
                  conns_per_peer: 1
                  timeout: 50
                  tos: -1
            dev cpt: -1
            CPT: "[0,1]"
peer:
-     primary nid: 192.168.2.2@o2ib
      Multi-Rail: true
      peer state: 273
      peer ni:
      -     nid: 192.168.2.2@o2ib
            udsp info:
                  net priority: -1
                  nid priority: -1
            state: up
            max_ni_tx_credits: 8
            available_tx_credits: 8
            min_tx_credits: 6
            tx_q_num_of_buf: 0
            available_rtr_credits: 8
            min_rtr_credits: 8
            refcount: 1
            statistics:
                  send_count: 62
                  recv_count: 106
                  drop_count: 0
                  put_egress_samples: 50
                  put_egress_min_nsec: 6218186
                  put_egress_max_nsec: 213945046
                  put_egress_avg_nsec: 24334182
                  get_rtt_samples: 3
                  get_rtt_min_nsec: 50438668
                  get_rtt_max_nsec: 253087855
                  get_rtt_avg_nsec: 121887763
                  put_ack_samples: 4
                  put_ack_min_nsec: 10273178
                  put_ack_max_nsec: 18803738
                  put_ack_avg_nsec: 13907174
            sent_stats:
                  put: 50
                  get: 12
                  reply: 0
                  ack: 0
                  hello: 0
            received_stats:
                  put: 63
                  get: 9
                  reply: 30
                  ack: 4
                  hello: 0
            dropped_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            health stats:
                  health value: 1000
                  dropped: 0
                  timeout: 0
                  error: 0
                  network timeout: 0
                  ping_count: 0
                  next_ping: 0
      -     nid: 192.168.2.3@o2ib
            udsp info:
                  net priority: -1
                  nid priority: -1
            state: up
            max_ni_tx_credits: 8
            available_tx_credits: 8
            min_tx_credits: 6
            tx_q_num_of_buf: 0
            available_rtr_credits: 8
            min_rtr_credits: 8
            refcount: 1
            statistics:
                  send_count: 61
                  recv_count: 106
                  drop_count: 0
                  put_egress_samples: 50
                  put_egress_min_nsec: 2300096
                  put_egress_max_nsec: 63888008
                  put_egress_avg_nsec: 18465996
                  get_rtt_samples: 2
                  get_rtt_min_nsec: 73457328
                  get_rtt_max_nsec: 94404286
                  get_rtt_avg_nsec: 83930807
                  put_ack_samples: 4
                  put_ack_min_nsec: 5677722
                  put_ack_max_nsec: 26281774
                  put_ack_avg_nsec: 17296237
            sent_stats:
                  put: 50
                  get: 11
                  reply: 0
                  ack: 0
                  hello: 0
            received_stats:
                  put: 67
                  get: 9
                  reply: 26
                  ack: 4
                  hello: 0
            dropped_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            health stats:
                  health value: 1000
                  dropped: 0
                  timeout: 0
                  error: 0
                  network timeout: 0
                  ping_count: 0
                  next_ping: 0
      -     nid: 172.168.2.2@o2ib1
            udsp info:
                  net priority: -1
                  nid priority: -1
            state: NA
            max_ni_tx_credits: 0
            available_tx_credits: 0
            min_tx_credits: 0
            tx_q_num_of_buf: 0
            available_rtr_credits: 0
            min_rtr_credits: 0
            refcount: 2
            statistics:
                  send_count: 0
                  recv_count: 0
                  drop_count: 0
                  put_egress_samples: 0
                  put_egress_min_nsec: 0
                  put_egress_max_nsec: 0
                  put_egress_avg_nsec: 0
                  get_rtt_samples: 0
                  get_rtt_min_nsec: 0
                  get_rtt_max_nsec: 0
                  get_rtt_avg_nsec: 0
                  put_ack_samples: 0
                  put_ack_min_nsec: 0
                  put_ack_max_nsec: 0
                  put_ack_avg_nsec: 0
            sent_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            received_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            dropped_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            health stats:
                  health value: 1000
                  dropped: 0
                  timeout: 0
                  error: 0
                  network timeout: 0
                  ping_count: 0
                  next_ping: 0
      -     nid: 192.168.8.3@tcp
            udsp info:
                  net priority: -1
                  nid priority: -1
            state: up
            max_ni_tx_credits: 8
            available_tx_credits: 8
            min_tx_credits: 6
            tx_q_num_of_buf: 0
            available_rtr_credits: 8
            min_rtr_credits: 8
            refcount: 1
            statistics:
                  send_count: 140
                  recv_count: 177
                  drop_count: 0
                  put_egress_samples: 94
                  put_egress_min_nsec: 202738
                  put_egress_max_nsec: 18071233
                  put_egress_avg_nsec: 2870936
                  get_rtt_samples: 1
                  get_rtt_min_nsec: 12214547
                  get_rtt_max_nsec: 12214547
                  get_rtt_avg_nsec: 12214547
                  put_ack_samples: 17
                  put_ack_min_nsec: 4159615
                  put_ack_max_nsec: 38708413
                  put_ack_avg_nsec: 16485971
            sent_stats:
                  put: 95
                  get: 45
                  reply: 0
                  ack: 0
                  hello: 0
            received_stats:
                  put: 115
                  get: 44
                  reply: 1
                  ack: 17
                  hello: 0
            dropped_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            health stats:
                  health value: 1000
                  dropped: 0
                  timeout: 0
                  error: 0
                  network timeout: 0
                  ping_count: 0
                  next_ping: 0
