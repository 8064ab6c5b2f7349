// SPDX-License-Identifier: GPL-2.0

// Every struct member, function and constant of Lustre's that the module uses. Both the module
// (`layout.rs`) and `scripts/module/bind` include this list.
//
// Members are grouped by the lock that a reader must hold; `locks.rs` has the locks, and `types.rs`
// the types. The list is unsafe code: it promises that, with that lock held, a pointer is null or
// points to a live object, and a list does not change. `Unlocked` members may be read whenever
// their object is live.
//
// `name = a.b` gives a member of a member, or of a union, a name of its own.

lustre! {
    structs {
        list_head in lnet { Unlocked { next: Address } }
        hlist_head in ksocklnd { Unlocked { first: Address } }
        hlist_node in ksocklnd { Unlocked { next: Address } }

        lnet in lnet {
            Unlocked {
                ln_cpt_number: u32,
                ln_state: i32,
                // `lnet`'s exit function frees or destroys these three; see `net_lock.rs`.
                ln_cpt_table: Address,
                ln_net_lock: Address,
                ln_api_mutex: Embedded,
            }
            AnyCpt {
                ln_routing: i32,
                ln_nets: List<lnet_net, lnet>,
                ln_counters: PerCpt<lnet_counters>,
                ln_peer_tables: PerCpt<lnet_peer_table>,
                ln_rtrpools: Unchecked<PerCpt<lnet_rtrbufpool>>,
            }
        }
        lnet_counters in lnet {
            OwnCpt { lct_common: lnet_counters_common, lct_health: lnet_counters_health }
        }
        lnet_counters_common in lnet {
            OwnCpt {
                lcc_msgs_alloc: u32,
                lcc_msgs_max: Writable<u32, OwnCpt>,
                lcc_errors: Writable<u32, OwnCpt>,
                lcc_send_count: Writable<u32, OwnCpt>,
                lcc_recv_count: Writable<u32, OwnCpt>,
                lcc_route_count: Writable<u32, OwnCpt>,
                lcc_drop_count: Writable<u32, OwnCpt>,
                lcc_send_length: Writable<u64, OwnCpt>,
                lcc_recv_length: Writable<u64, OwnCpt>,
                lcc_route_length: Writable<u64, OwnCpt>,
                lcc_drop_length: Writable<u64, OwnCpt>,
            }
        }
        lnet_counters_health in lnet {
            OwnCpt {
                lch_rst_alloc: u32,
                lch_resend_count: Writable<u32, OwnCpt>,
                lch_response_timeout_count: Writable<u32, OwnCpt>,
                lch_local_interrupt_count: Writable<u32, OwnCpt>,
                lch_local_dropped_count: Writable<u32, OwnCpt>,
                lch_local_aborted_count: Writable<u32, OwnCpt>,
                lch_local_no_route_count: Writable<u32, OwnCpt>,
                lch_local_timeout_count: Writable<u32, OwnCpt>,
                lch_local_error_count: Writable<u32, OwnCpt>,
                lch_remote_dropped_count: Writable<u32, OwnCpt>,
                lch_remote_error_count: Writable<u32, OwnCpt>,
                lch_remote_timeout_count: Writable<u32, OwnCpt>,
                lch_network_timeout_count: Writable<u32, OwnCpt>,
                lch_failed_resends: Optional<Writable<u32, OwnCpt>>,
                lch_successful_resends: Optional<Writable<u32, OwnCpt>>,
            }
        }
        lnet_rtrbufpool in lnet {
            OwnCpt {
                rbp_npages: i32,
                rbp_nbuffers: i32,
                rbp_credits: i32,
                rbp_mincredits: Writable<i32, OwnCpt>,
            }
        }

        lnet_element_stats in lnet {
            AnyCpt {
                el_send_stats: lnet_comm_count,
                el_recv_stats: lnet_comm_count,
                el_drop_stats: lnet_comm_count,
            }
        }
        lnet_comm_count in lnet {
            AnyCpt {
                co_put_count: Atomic<u32>,
                co_get_count: Atomic<u32>,
                co_reply_count: Atomic<u32>,
                co_ack_count: Atomic<u32>,
                co_hello_count: Atomic<u32>,
            }
        }
        lnet_latency_stats in lnet {
            AnyCpt {
                lls_samples: Optional<Atomic<u32>>,
                lls_sum_ns: Optional<Atomic<u64>>,
                lls_min_ns: Optional<Atomic<u64>>,
                lls_max_ns: Optional<Atomic<u64>>,
            }
        }
        lnet_nid_list in lnet { AnyCpt { nl_list: Link<lnet_nid_list>, nl_nid: Nid } }

        lnet_lnd in lnet {
            Unlocked { lnd_ctl: Address, lnd_get_timeout: Optional<Address> }
        }
        lnet_net in lnet {
            Unlocked { net_lnd: Ptr<lnet_lnd> }
            AnyCpt {
                net_list: Link<lnet>,
                net_ni_list: List<lnet_ni, lnet_net>,
                net_rtr_pref_nids: List<lnet_nid_list, lnet_nid_list>,
                net_sel_priority: i32,
                net_tunables: lnet_ioctl_config_lnd_cmn_tunables,
            }
        }
        lnet_ioctl_config_lnd_cmn_tunables in lnet {
            AnyCpt {
                lct_peer_timeout: i32,
                lct_peer_tx_credits: i32,
                lct_peer_rtr_credits: i32,
                lct_max_tx_credits: i32,
            }
        }
        lnet_ni in lnet {
            Unlocked {
                ni_nid: Nid,
                ni_net: Ptr<lnet_net>,
                lnd_o2ib = ni_lnd_tunables.lnd_tun_u.lnd_o2ib: lnet_ioctl_config_o2iblnd_tunables,
                lnd_sock = ni_lnd_tunables.lnd_tun_u.lnd_sock: lnet_ioctl_config_socklnd_tunables,
            }
            AnyCpt {
                ni_netlist: Link<lnet_net>,
                ni_lock: SpinLock<NiLock>,
                ni_interface: CString,
                ni_net_ns: Address,
                ni_refs: PerCpt<i32>,
                ni_tx_queues: PerCpt<lnet_tx_queue>,
                ni_cpts: Ptr<u32>,
                ni_ncpts: u32,
                ni_dev_cpt: i32,
                ni_sel_priority: i32,
                ni_healthv: i32,
                ni_fatal_error_on: i32,
                ni_ping_count: u32,
                ni_next_ping: i64,
                ni_stats: lnet_element_stats,
                ni_hstats: lnet_health_local_stats,
                ni_latency: Optional<Array<lnet_latency_stats>>,
            }
            NiLock { ni_status: PtrToEither<u32, lnet_ni_status> }
            // Only an o2ib NI is ever reached under this lock.
            KibGlobalLock { ni_data: VoidPtr<kib_net> }
        }
        lnet_ni_status in lnet { Unlocked { ns_status: u32 } }
        lnet_tx_queue in lnet {
            AnyCpt { tq_credits: i32, tq_credits_max: i32, tq_credits_min: Writable<i32, OwnCpt> }
        }
        lnet_health_local_stats in lnet {
            AnyCpt {
                hlt_local_interrupt: Atomic<u32>,
                hlt_local_dropped: Atomic<u32>,
                hlt_local_aborted: Atomic<u32>,
                hlt_local_no_route: Atomic<u32>,
                hlt_local_timeout: Atomic<u32>,
                hlt_local_error: Atomic<u32>,
            }
        }
        lnet_ioctl_config_o2iblnd_tunables in lnet {
            Unlocked {
                lnd_peercredits_hiw: u32,
                lnd_map_on_demand: u32,
                lnd_concurrent_sends: u32,
                lnd_fmr_pool_size: u32,
                lnd_fmr_flush_trigger: u32,
                lnd_fmr_cache: u32,
                lnd_ntx: u16,
                lnd_conns_per_peer: u16,
                lnd_tos: Optional<i16>,
            }
        }
        lnet_ioctl_config_socklnd_tunables in lnet {
            Unlocked { lnd_conns_per_peer: u16, lnd_tos: Optional<i16> }
        }

        lnet_peer_table in lnet { AnyCpt { pt_hash: Ptr<List<lnet_peer_ni, lnet_peer_table>> } }
        lnet_peer in lnet {
            // LNet rewrites it without the net lock.
            Unlocked { lp_primary_nid: Nid }
            AnyCpt {
                lp_state: u32,
                lp_rtr_refcount: i32,
                lp_peer_nets: List<lnet_peer_net, lnet_peer>,
            }
        }
        lnet_peer_net in lnet {
            AnyCpt {
                lpn_peer_nets: Link<lnet_peer>,
                lpn_peer_nis: List<lnet_peer_ni, lnet_peer_net>,
                lpn_peer: Ptr<lnet_peer>,
                lpn_sel_priority: i32,
            }
        }
        lnet_peer_ni in lnet {
            Unlocked { lpni_nid: Nid }
            AnyCpt {
                lpni_hashlist: Link<lnet_peer_table>,
                lpni_peer_nis: Link<lnet_peer_net>,
                lpni_peer_net: Ptr<lnet_peer_net>,
                // A net is freed only after its peer NIs have been unhashed.
                lpni_net: Ptr<lnet_net>,
                lpni_lock: SpinLock<PeerNiLock>,
                lpni_kref: i32,
                lpni_healthv: i32,
                lpni_ns_status: u32,
                lpni_sel_priority: i32,
                lpni_ping_count: u32,
                lpni_next_ping: i64,
                lpni_stats: lnet_element_stats,
                lpni_hstats: lnet_health_remote_stats,
                lpni_latency: Optional<Array<lnet_latency_stats>>,
                lpni_pref_nnids: u32,
                pref_nid = lpni_pref.nid: Nid,
                pref_nids = lpni_pref.nids: Unchecked<List<lnet_nid_list, lnet_nid_list>>,
            }
            OwnCpt { lpni_rtr_pref_nids: List<lnet_nid_list, lnet_nid_list> }
            // Single words, which stock also reads without `lpni_lock`.
            Unlocked {
                lpni_txcredits: i32,
                lpni_rtrcredits: i32,
                lpni_txqnob: i64,
                lpni_mintxcredits: Writable<i32, PeerNiLock>,
                lpni_minrtrcredits: Writable<i32, PeerNiLock>,
            }
        }
        lnet_health_remote_stats in lnet {
            AnyCpt {
                hlt_remote_dropped: Atomic<u32>,
                hlt_remote_timeout: Atomic<u32>,
                hlt_remote_error: Atomic<u32>,
                hlt_network_timeout: Atomic<u32>,
            }
        }

        // Requests that we fill in. The size of the last is part of an ioctl's number.
        libcfs_ioctl_data in lnet { Unlocked { ioc_nid: u64 } }
        lnet_ioctl_peer_cfg in lnet {
            Unlocked {
                ioc_len = prcfg_hdr.ioc_len: u32,
                prcfg_prim_nid: u64,
                prcfg_cfg_nid: u64,
                prcfg_count: u32,
            }
        }
        lnet_ioctl_config_data in lnet {}

        kib_data in ko2iblnd {
            Unlocked { kib_global_lock: Embedded, kib_init: i32 }
            KibGlobalLock { kib_peers: Array<HList<kib_peer_ni>> }
        }
        kib_tunables in ko2iblnd { KibGlobalLock { kib_timeout: Ptr<i32> } }
        kib_net in ko2iblnd { KibGlobalLock { ibn_dev: Ptr<kib_dev> } }
        kib_dev in ko2iblnd { KibGlobalLock { ibd_hdev: Ptr<kib_hca_dev> } }
        kib_hca_dev in ko2iblnd {
            KibGlobalLock { ibh_ibdev: Ptr<ib_device>, ibh_max_qp_wr: i32 }
        }
        kib_peer_ni in ko2iblnd {
            Unlocked {
                ibp_nid: EitherNid,
                // An NI's shutdown waits for its peers to be freed.
                ibp_ni: Ptr<lnet_ni>,
                // Null once the peer has left the table, to which it never returns.
                hashed_at = ibp_list.pprev: Address,
            }
            KibGlobalLock {
                ibp_list: HLink,
                ibp_conns: List<kib_conn, kib_peer_ni>,
                ibp_tx_queue: Queue,
                ibp_accepting: u16,
                ibp_connecting: u16,
                ibp_races: u8,
                ibp_reconnected: u32,
                ibp_last_alive: i64,
                ibp_kref: i32,
            }
        }
        kib_conn in ko2iblnd {
            // A connection holds these from its creation to its destruction.
            Unlocked {
                ibc_peer: Ptr<kib_peer_ni>,
                ibc_cmid: Ptr<rdma_cm_id>,
                ibc_cq: Ptr<ib_cq>,
                ibc_state: u32,
                // Single words, read without their writers' `kib_global_lock`.
                ibc_comms_error: i32,
                ibc_max_frags: u16,
                ibc_reconnect: Bits<u32>,
            }
            KibGlobalLock {
                ibc_list: Link<kib_peer_ni>,
                ibc_lock: SpinLock<IbcLock>,
                ibc_refcount: i32,
                ibc_queue_depth: u16,
                // Single words, read without their writers' `ibc_lock`.
                ibc_nsends_posted: i32,
                ibc_noops_posted: i32,
                ibc_credits: i32,
                ibc_outstanding_credits: i32,
                ibc_reserved_credits: i32,
                ibc_last_send: i64,
            }
            IbcLock {
                ibc_tx_queue: Queue,
                ibc_tx_queue_nocred: Queue,
                ibc_tx_queue_rsrvd: Queue,
                ibc_tx_noops: Queue,
                ibc_active_txs: Queue,
            }
        }
        // Private data, which can be shorter than these. `handshake.rs` checks each member's end.
        kib_msg in ko2iblnd {
            Unlocked {
                ibm_magic: u32,
                ibm_srcnid: u64,
                ibm_dstnid: u64,
                max_frags = ibm_u.connparams.ibcp_max_frags: u16,
            }
        }
        kib_rej in ko2iblnd {
            Unlocked { ibr_magic: u32, ibr_why: u8, max_frags = ibr_cp.ibcp_max_frags: u16 }
        }
        // As ko2iblnd sees them, which may be through a vendor's OFED.
        rdma_cm_id in ko2iblnd { Unlocked { qp: Ptr<ib_qp>, event_handler: Address } }
        rdma_cm_event in ko2iblnd {
            Unlocked {
                event: u32,
                status: i32,
                private_data = param.conn.private_data: Address,
                private_data_len = param.conn.private_data_len: u8,
            }
        }
        ib_qp in ko2iblnd { Unlocked { qp_num: u32 } }
        ib_cq in ko2iblnd { Unlocked { id = res.id: u32 } }
        ib_device in ko2iblnd { KibGlobalLock { kobj = dev.kobj: Embedded } }

        lnet_processid in ksocklnd { Unlocked { nid: Optional<Nid> } }
        ksock_nal_data in ksocklnd {
            Unlocked { ksnd_global_lock: Embedded, ksnd_init: i32 }
            KsndGlobalLock { ksnd_peers: Array<HList<ksock_peer_ni>> }
        }
        ksock_tunables in ksocklnd { KsndGlobalLock { ksnd_timeout: Ptr<i32> } }
        ksock_sched in ksocklnd { KsndGlobalLock { kss_lock: Embedded } }
        ksock_conn_cb in ksocklnd {
            KsndGlobalLock {
                ksnr_connecting: Bits<u32>,
                ksnr_retry_count: Optional<u32>,
                ksnr_retry_interval: i64,
                ksnr_max_conns: u32,
            }
        }
        ksock_peer_ni in ksocklnd {
            Unlocked { nid = ksnp_id.nid: EitherNid, ksnp_ni: Ptr<lnet_ni> }
            KsndGlobalLock {
                ksnp_list: HLink,
                ksnp_conns: List<ksock_conn, ksock_peer_ni>,
                ksnp_tx_queue: Queue,
                ksnp_conn_cb: Ptr<ksock_conn_cb>,
                ksnp_accepting: i32,
                ksnp_last_alive: i64,
                ksnp_refcount: i32,
            }
        }
        ksock_conn in ksocklnd {
            // A listed connection holds these, and hooks are given no other.
            Unlocked { ksnc_peer: Ptr<ksock_peer_ni>, ksnc_sock: Address, ksnc_myaddr: Embedded }
            KsndGlobalLock {
                ksnc_list: Link<ksock_peer_ni>,
                ksnc_scheduler: Ptr<ksock_sched>,
                ksnc_peeraddr: Embedded,
                ksnc_conn_refcount: i32,
                ksnc_type: Bits<i32>,
                ksnc_tx_nob: i32,
                ksnc_rx_state: u8,
            }
            KssLock { ksnc_tx_queue: Queue }
        }
    }

    // Functions with a kprobe, and the leading arguments that its handler reads. A `#[hint]` only
    // tells which directories to check.
    hooked {
        lnet_connect_console_error in lnet (i32, Ptr<Nid>);
        kiblnd_cm_callback in ko2iblnd (Ptr<rdma_cm_id>, Ptr<rdma_cm_event>);
        kiblnd_connreq_done in ko2iblnd (Ptr<kib_conn>, i32);
        kiblnd_peer_connect_failed in ko2iblnd (Ptr<kib_peer_ni>, i32, i32);
        kiblnd_close_conn_locked in ko2iblnd (Ptr<kib_conn>, i32);
        ksocknal_lib_zc_capable in ksocklnd (Ptr<ksock_conn>);
        ksocknal_peer_failed in ksocklnd (Ptr<ksock_peer_ni>);
        ksocknal_close_conn_locked in ksocklnd (Ptr<ksock_conn>, i32);

        #[hint] lnet_udsp_apply_policies_on_lpni in lnet (Ptr<lnet_peer_ni>);
        #[hint] lnet_peer_ni_del_locked in lnet (Ptr<lnet_peer_ni>);
        #[hint] lnet_peer_discovery_complete in lnet (Ptr<lnet_peer>);
        #[hint] kiblnd_create_peer in ko2iblnd (Address, Address, PassedNid);
        #[hint] kiblnd_destroy_peer in ko2iblnd (IbpKref);
        #[hint] ksocknal_create_peer in ksocklnd (Address, Ptr<lnet_processid>);
        #[hint] ksocknal_destroy_peer in ksocklnd (Ptr<ksock_peer_ni>);
    }

    // Functions that we call, with all their arguments. Up to 2.15.5 the first three are libcfs's.
    called {
        cfs_cpt_current in lnet (Address, i32);
        cfs_percpt_lock in lnet (Address, i32);
        cfs_percpt_unlock in lnet (Address, i32);
        libcfs_nidstr_r in lnet (Ptr<Nid>, Address, u64);
        libcfs_lnd2str_r in lnet (u32, Address, u64);
        lnet_acceptor_port in lnet ();
        lnet_acceptor_port_bulk in lnet ();
        lnet_get_lnd_timeout in lnet ();
        LNetNIInit in lnet (u32);
        LNetNIFini in lnet ();
        LNetCtl in lnet (u32, Address);
        kiblnd_close_conn_locked in ko2iblnd (Ptr<kib_conn>, i32);
        ksocknal_close_conn_locked in ksocklnd (Ptr<ksock_conn>, i32);
    }

    // The same in every release. Debug information has only the enumerators among them, so the
    // macros are checked only against a tree's headers.
    constants {
        SOCKLND = 2;
        O2IBLND = 5;
        LOLND = 9;
        LNET_STATE_SHUTDOWN = 0;
        LNET_STATE_RUNNING = 1;
        LNET_NRBPOOLS = 3;
        LNET_NIDSTR_SIZE = 64;
        LNET_NI_STATUS_UP = 0x15aa_c0de;
        LNET_MAX_HEALTH_VALUE = 1000;
        LNET_PEER_HASH_BITS = 9;
        LNET_PEER_MULTI_RAIL = 0x1;
        LNET_PEER_LOCK_PRIMARY = 0x10_0000;
        LNET_LATENCY_PUT_EGRESS = 0;
        LNET_LATENCY_GET_RTT = 1;
        LNET_LATENCY_PUT_ACK_RTT = 2;
        IBLND_INIT_NOTHING = 0;
        SOCKNAL_INIT_NOTHING = 0;
        IBLND_CONN_ACTIVE_CONNECT = 1;
        IBLND_CONN_ESTABLISHED = 3;
        IBLND_MSG_MAGIC = 0x0be9_1b91;
        IBLND_REJECT_CONN_RACE = 1;
        IBLND_REJECT_NO_RESOURCES = 2;
        IBLND_REJECT_CONN_UNCOMPAT = 4;
        IBLND_REJECT_CONN_STALE = 5;
        IBLND_REJECT_RDMA_FRAGS = 6;
        IBLND_REJECT_MSG_QUEUE_SIZE = 7;
        RDMA_CM_EVENT_CONNECT_REQUEST = 4;
        RDMA_CM_EVENT_REJECTED = 8;
        IB_CM_REJ_STALE_CONN = 10;
        IB_CM_REJ_CONSUMER_DEFINED = 28;
        SOCKLND_CONN_ANY = 0;
        SOCKLND_CONN_CONTROL = 1;
        SOCKLND_CONN_BULK_IN = 2;
        SOCKLND_CONN_BULK_OUT = 3;
    }
}
