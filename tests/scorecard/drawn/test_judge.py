# SPDX-License-Identifier: GPL-2.0
"""The draw and the rules of the score, without a lab. tests/host/scorecard.sh runs this."""

import collections
import functools
import subprocess
import unittest

import draw
import score

NODES = {
    "client": {"host": "client", "nids": ["10.0.0.1@tcp"]},
    "router": {"host": "router", "nids": ["10.0.0.2@tcp", "10.0.1.2@o2ib"]},
    "server": {"host": "server", "nids": ["10.0.1.3@o2ib", "10.0.1.4@o2ib"]},
}
PORT = {"part": "ni", "node": "server", "nid": "10.0.1.4@o2ib", "cause": "^link-down", "remedy": "cable"}
NODE = PORT | {"part": "node"}
NET = PORT | {"part": "net"}


def of_fleet(hosts, *nids, **more):
    return {
        "hosts": hosts,
        "nids": list(nids),
        "object": hosts,
        "cause": "link-down",
        "summary": "",
        "remedy": "Check the cable",
    } | more


RIGHT, WRONG = of_fleet("server", "10.0.1.4@o2ib"), of_fleet("router", "10.0.1.2@o2ib")


def verdict(alarms, faults=(PORT,)):
    return score.judge(
        "fleet", "", alarms, faults, functools.partial(score.fleet_locates, nodes=NODES), began=-2
    ).word()


class Draw(unittest.TestCase):
    incidents = [draw.draw("988", number) for number in range(1, 1501)]

    def test_a_seed_gives_the_same_incidents_and_another_gives_others(self):
        def plans(seed):
            return [draw.draw(seed, number).plan(False) for number in range(1, 10)]

        self.assertEqual(plans("1"), plans("1"))
        self.assertNotEqual(plans("1"), plans("2"))

    def test_a_third_are_healthy_and_some_have_two_events(self):
        shapes = collections.Counter((len(it.faults()), len(it.events)) for it in self.incidents)
        self.assertEqual(shapes[0, 1], 500)
        self.assertEqual(set(shapes), {(0, 1), (1, 1), (1, 2), (2, 2)})

    def test_every_mechanism_is_drawn(self):
        drawn = {event.mechanism.name for incident in self.incidents for event in incident.events}
        self.assertEqual(drawn, {mechanism.name for mechanism in draw.FAULTS + draw.ROUTINE})
        self.assertGreaterEqual(len(draw.FAULTS), 40)

    def test_the_node_that_runs_the_script_stays(self):
        for incident in self.incidents:
            stopped = [event.node.name for event in incident.events if event.mechanism.by_the_lab]
            self.assertNotIn(incident.site.first, stopped)

    def test_all_shell_text_parses(self):
        texts = [text for it in draw.FAULTS + draw.ROUTINE for text in (it.inject, it.holds, it.everywhere)]
        texts += [incident.plan(False) for incident in self.incidents[:100]]
        subprocess.run(["bash", "-n"], input="\n".join(texts), text=True, check=True)


class Score(unittest.TestCase):
    def test_the_fleet_must_name_the_port_and_no_more(self):
        def locates(finding, fault=PORT):
            return bool(score.fleet_locates(finding, fault, NODES))

        self.assertTrue(locates(RIGHT))
        self.assertTrue(locates(of_fleet("", "10.0.1.4@o2ib")))
        self.assertFalse(locates(of_fleet("server", "10.0.1.3@o2ib")))
        self.assertFalse(locates(of_fleet("server", *NODES["server"]["nids"])))
        self.assertTrue(locates(of_fleet("server", *NODES["server"]["nids"]), NODE))
        self.assertFalse(locates(of_fleet("router,server"), NODE))
        self.assertFalse(locates(of_fleet(""), NODE))
        self.assertTrue(locates(of_fleet("", net="o2ib", object="net o2ib"), NET))
        self.assertFalse(locates(RIGHT | {"net": "o2ib"}, NET))

    def test_a_node_must_have_the_part_among_three_suspects(self):
        def locates(name, first, *others, fault=PORT):
            return score.node_locates(name, {"object": first, "other_suspects": others}, fault, NODES)

        self.assertTrue(locates("router", "peer 10.0.1.4@o2ib"))
        self.assertFalse(locates("router", "peer 10.0.1.3@o2ib", "NI 10.0.1.2@o2ib"))
        self.assertTrue(locates("server", "NI 10.0.1.4@o2ib"))
        self.assertFalse(locates("server", "NI 10.0.1.3@o2ib"))
        self.assertFalse(locates("server", "this node"))
        self.assertTrue(locates("server", "peer 10.0.1.2@o2ib", "net o2ib", "this node"))
        self.assertFalse(locates("server", "peer 10.0.1.2@o2ib", "net o2ib", "net tcp", "this node"))
        self.assertFalse(locates("client", "peer 10.0.0.2@tcp", fault=NODE))
        self.assertTrue(locates("client", "remote net o2ib", "a node on o2ib", fault=NODE))
        far_side = PORT | {"node": "router", "nid": "10.0.1.2@o2ib"}
        self.assertTrue(locates("client", "peer 10.0.0.2@tcp", fault=far_side))

    def test_a_tie_blames_nobody(self):
        self.assertEqual(verdict({3: WRONG | {"other_suspects": ["server"]}}), "MISSED")

    def test_the_last_alarm_in_time_counts(self):
        self.assertEqual(verdict({3: RIGHT}), "right")
        self.assertEqual(verdict({}), "MISSED")
        self.assertEqual(verdict({16: RIGHT}), "MISSED")
        self.assertEqual(verdict({3: RIGHT, 9: WRONG}), "MISSED, BLAMED ANOTHER PART")
        self.assertEqual(verdict({3: WRONG, 9: RIGHT}), "right, BLAMED ANOTHER PART")

    def test_the_cause_needs_its_remedy(self):
        self.assertEqual(verdict({3: RIGHT | {"cause": "peer-down"}}), "LOCATED")
        self.assertEqual(verdict({3: RIGHT | {"remedy": "Check the switch port"}}), "LOCATED")

    def test_an_alarm_before_the_fault_or_without_one_is_false(self):
        self.assertEqual(verdict({-3: RIGHT, 3: RIGHT}), "right, BLAMED ANOTHER PART")
        self.assertEqual(verdict({-1: WRONG, 3: RIGHT}), "right")
        self.assertEqual(verdict({1: RIGHT}, faults=()), "FALSE ALARM")
        self.assertEqual(verdict({-1: RIGHT}, faults=()), "right")
        self.assertEqual(verdict({}, faults=()), "right")
