// SPDX-License-Identifier: GPL-2.0
/* /proc/standin: a write is one command of README.md, and a read lists the local NIDs. */
#include <linux/delay.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include "internal.h"

/* A command's arguments, each sort in the order given. Those left out are zero. */
struct arguments {
	struct lnet_nid nid[2];
	u64 number[3];
	const char *word;
};

enum command {
	CONFIGURE, UNCONFIGURE, ROUTING, NET_ADD, NET_DEL, PEER_ADD, PEER_DEL, HOLD,
	PREFER_GATEWAY, PREFER_SOURCE, SET_COUNTER, SET_POOL, SET_NI, SET_CREDITS, SET_PEER,
	SET_LNET, SET_PORTAL, ROUTE_ADD, ROUTE_DEL, SET_ROUTE, CHECK_ROUTERS, CHECK_ROUTES,
	CONNECT, PING, FAKE, CLOSE, DROP, SET_LND, SET_OWN, HOLD_NI,
};

/* In a syntax, N is a NID, # a number and W a word; what follows a [ may be left out. */
static const struct {
	const char *name, *syntax;
} commands[] = {
	[CONFIGURE] = { "configure", "" },
	[UNCONFIGURE] = { "unconfigure", "" },
	[ROUTING] = { "routing", "#" },
	[NET_ADD] = { "net_add", "N[W#" },
	[NET_DEL] = { "net_del", "N" },
	[PEER_ADD] = { "peer_add", "N[N" },
	[PEER_DEL] = { "peer_del", "N[N" },
	[HOLD] = { "hold", "#" },
	[PREFER_GATEWAY] = { "prefer_gateway", "NN" },
	[PREFER_SOURCE] = { "prefer_source", "NN" },
	[SET_COUNTER] = { "set_counter", "#W#" },
	[SET_POOL] = { "set_pool", "##W#" },
	[SET_NI] = { "set_ni", "NW#" },
	[SET_CREDITS] = { "set_credits", "N#W#" },
	[SET_PEER] = { "set_peer", "NW#" },
	[SET_LNET] = { "set_lnet", "#W#" },
	[SET_PORTAL] = { "set_portal", "#W#" },
	[ROUTE_ADD] = { "route_add", "NN##" },
	[ROUTE_DEL] = { "route_del", "NN" },
	[SET_ROUTE] = { "set_route", "NNW#" },
	[CHECK_ROUTERS] = { "check_routers", "" },
	[CHECK_ROUTES] = { "check_routes", "" },
	[CONNECT] = { "connect", "NN" },
	[PING] = { "ping", "NN" },
	[FAKE] = { "fake", "NN[#" },
	[CLOSE] = { "close", "NN[#" },
	[DROP] = { "drop", "N" },
	[SET_LND] = { "set_lnd", "NNW#" },
	[SET_OWN] = { "set_own", "NW#" },
	[HOLD_NI] = { "hold_ni", "N#" },
};

static int parse_number(const char *text, u64 *number)
{
	return *text == '-' ? kstrtos64(text, 0, (s64 *)number) : kstrtou64(text, 0, number);
}

static int parse(const char *syntax, char **words, struct arguments *args)
{
	struct lnet_nid *nid = args->nid;
	u64 *number = args->number;
	bool optional = false;
	int rc = 0;

	for (; *syntax && !rc; syntax++) {
		if (*syntax == '[')
			optional = true;
		else if (!*words)
			return optional ? 0 : -EINVAL;
		else if (*syntax == 'N')
			rc = parse_nid(*words++, nid++);
		else if (*syntax == '#')
			rc = parse_number(*words++, number++);
		else
			args->word = *words++;
	}
	return *words ? -EINVAL : rc;
}

static int run_in_lnd(enum command command, struct lnet_ni *ni, struct arguments *args)
{
	const struct standin_lnd *lnd = ni->ni_net->net_lnd->standin;
	struct libcfs_ioctl_data all_peers = { .ioc_nid = LNET_NID_ANY };

	if (!lnd)
		return -EOPNOTSUPP;
	switch (command) {
	case CONNECT:
		return lnd->connect(ni, args->nid);
	case PING:
		return ping(ni, args->nid);
	case FAKE:
		return lnd->fake(ni, args->nid, args->number[0]);
	case CLOSE:
		return lnd->close(ni, args->nid, args->number[0]);
	case HOLD_NI:
		msleep_interruptible(args->number[0]);
		return 0;
	case SET_OWN:
		return lnd->set_own(ni, args->word, args->number[0]);
	case DROP:
		return ni->ni_net->net_lnd->lnd_ctl(ni, IOC_LIBCFS_DEL_PEER, &all_peers);
	default:
		return lnd->set(ni, args->nid, args->word, args->number[0]);
	}
}

static int run(enum command command, struct arguments *args)
{
	struct lnet_nid *nid = args->nid, *other = &args->nid[args->nid[1].nid_type ? 1 : 0];
	u64 *number = args->number;
	struct lnet_ni *ni;
	int rc;

	switch (command) {
	case CONFIGURE:
		return configure();
	case UNCONFIGURE:
		return unconfigure();
	case ROUTING:
		return set_routing(number[0]);
	case NET_ADD:
		return add_ni(nid, args->word, number[0]);
	case NET_DEL:
		return del_ni(nid);
	case PEER_ADD:
		return add_peer_ni(nid, other, LNET_PEER_MULTI_RAIL | LNET_PEER_CONFIGURED);
	case PEER_DEL:
		return del_peer_ni(nid, other, true);
	case HOLD:
		scoped_guard(mutex, &the_lnet.ln_api_mutex)
			msleep_interruptible(number[0]);
		return 0;
	case PREFER_GATEWAY:
		return prefer_gateway(nid, other);
	case PREFER_SOURCE:
		return prefer_source(nid, other);
	case SET_COUNTER:
		return set_counter(number[0], args->word, number[1]);
	case SET_POOL:
		return set_pool(number[0], number[1], args->word, number[2]);
	case SET_NI:
		return set_ni(nid, args->word, number[0]);
	case SET_CREDITS:
		return set_credits(nid, number[0], args->word, number[1]);
	case SET_PEER:
		return set_peer(nid, args->word, number[0]);
	case SET_LNET:
		return set_lnet(number[0], args->word, number[1]);
	case SET_PORTAL:
		return set_portal(number[0], args->word, number[1]);
	case ROUTE_ADD:
		return add_route(nid, net_of(other), number[0], number[1]);
	case ROUTE_DEL:
		return del_route(nid, net_of(other));
	case SET_ROUTE:
		return set_route(nid, net_of(other), args->word, number[0]);
	case CHECK_ROUTERS:
		check_routers(true);
		return 0;
	case CHECK_ROUTES:
		return check_routes();
	default:
		ni = standin_get_ni(other);
		if (!ni)
			return -ENOENT;
		rc = run_in_lnd(command, ni, args);
		standin_put_ni(ni);
		return rc;
	}
}

static void next_address(struct lnet_nid *nid)
{
	int last = nid->nid_size / sizeof(nid->nid_addr[0]);

	nid->nid_addr[last] = cpu_to_be32(be32_to_cpu(nid->nid_addr[last]) + 1);
}

static int run_words(char **words, int count)
{
	bool each = count > 2 && !strcmp(words[0], "each");
	struct arguments args = {};
	enum command command = 0;
	u32 times = 1;
	int rc;

	if (each || (count > 2 && !strcmp(words[0], "repeat"))) {
		if (kstrtou32(words[1], 10, &times))
			return -EINVAL;
		words += 2;
	}
	while (strcmp(words[0] ?: "", commands[command].name))
		if (++command == ARRAY_SIZE(commands))
			return -EINVAL;

	rc = parse(commands[command].syntax, words + 1, &args);
	while (!rc && times--) {
		rc = fatal_signal_pending(current) ? -EINTR : run(command, &args);
		if (each)
			next_address(args.nid);
		cond_resched();
	}
	/* A positive result is a field that no table has. */
	return rc > 0 ? -EINVAL : rc;
}

static ssize_t control_write(struct file *file, const char __user *from, size_t size, loff_t *pos)
{
	char line[256] = "", **words;
	int count, rc;

	if (size >= sizeof(line))
		return -E2BIG;
	if (copy_from_user(line, from, size))
		return -EFAULT;
	words = argv_split(GFP_KERNEL, line, &count);
	if (!words)
		return -ENOMEM;
	rc = run_words(words, count);
	argv_free(words);
	return rc ?: size;
}

static int show_nis(struct seq_file *out, void *unused)
{
	char text[LNET_NIDSTR_SIZE];
	struct lnet_net *net;
	struct lnet_ni *ni;

	guard(net_lock)();
	if (!running())
		return 0;
	list_for_each_entry(net, &the_lnet.ln_nets, net_list)
		list_for_each_entry(ni, &net->net_ni_list, ni_netlist)
			seq_printf(out, "%s\n", libcfs_nidstr_r(&ni->ni_nid, text, sizeof(text)));
	return 0;
}

static int control_open(struct inode *inode, struct file *file)
{
	return single_open(file, show_nis, NULL);
}

int create_control_file(void)
{
#ifdef HAVE_PROC_OPS
	static const struct proc_ops ops = {
		.proc_open = control_open,
		.proc_read = seq_read,
		.proc_lseek = seq_lseek,
		.proc_release = single_release,
		.proc_write = control_write,
	};
#else
	static const struct file_operations ops = {
		.open = control_open,
		.read = seq_read,
		.llseek = seq_lseek,
		.release = single_release,
		.write = control_write,
	};
#endif

	return proc_create("standin", 0600, NULL, &ops) ? 0 : -ENOMEM;
}
