// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names each difference between the plan and the scan once. Passes run from the
 * surest explanation to the weakest, and each takes its cables out of play.
 */
#include "scan.h"

#define MIDPLANE	"The midplane has no cables: "
#define RESEAT		MIDPLANE "reseat the blade, its card and the switch."

/* The same port on the other side: scanned for planned, planned for scanned. */
static struct end *counterpart(const struct end *end)
{
	return end ? device_end(end->device->match, end->port) : NULL;
}

/* Where the cable in the planned port @end really leads, unless that is explained. */
static struct end *leads_to(const struct end *end)
{
	struct end *seen = counterpart(end);

	return seen && !seen->cable->explained ? peer(seen) : NULL;
}

static bool is_seen_at(const struct end *planned, const struct end *seen)
{
	return seen && counterpart(planned) == seen;
}

static void explain(struct cable *planned, struct cable *seen)
{
	planned->explained = true;
	seen->explained = true;
}

static const char *cable_text(const struct cable *cable)
{
	return text("%s to %s", end_text(&cable->end[0]), end_text(&cable->end[1]));
}

static void find_right(struct report *report, struct cable *cable)
{
	struct end *far = leads_to(&cable->end[0]);
	struct rate rate;
	bool narrow;

	if (!is_seen_at(&cable->end[1], far))
		return;
	explain(cable, far->cable);
	rate = far->cable->rate;
	narrow = rate.width < cable->rate.width;
	if (!rate.speed && cable->rate.speed)
		report_add(report, KIND_UNCHECKED, .planned = { cable },
			   .problem = text("the scan gives no rate for %s", cable_text(cable)),
			   .remedy = "Scan again, with a current ibnetdiscover.");
	if (!rate.speed || (!narrow && rate.speed >= cable->rate.speed)) {
		report->cables_right++;
		return;
	}
	report_add(report, narrow ? KIND_WIDTH : KIND_SPEED, .planned = { cable },
		   .problem = text("%s runs at %s, not %s", cable_text(cable), rate_name(rate),
				   rate_name(cable->rate)),
		   .remedy = is_midplane(cable) ? RESEAT :
			     narrow ? "Reseat both plugs; if lanes stay down, replace the cable." :
			     text("Check that the cable is rated for %s, and that both ports have that speed enabled.",
				  speed_name(cable->rate.speed)));
}

/* Two blades in each other's slots cross up to four links, which is one fault. */
static bool is_known_swap(const struct report *report, const struct device *a,
			  const struct device *b)
{
	for (int i = 0; i < report->findings->len; i++) {
		const struct finding *known = report->findings->pdata[i];
		const struct device *one, *other;

		if (known->kind != KIND_SWAPPED || !is_midplane(known->planned[0]))
			continue;
		one = known->planned[0]->end[0].device->host;
		other = known->planned[1]->end[0].device->host;
		if ((one == a && other == b) || (one == b && other == a))
			return true;
	}
	return false;
}

static const char *swap_remedy(const struct end *a, const struct end *c)
{
	bool one_host = a->device->host == c->device->host;

	if (is_midplane(a->cable) && one_host)
		return MIDPLANE "swap the two switches, or correct the plan.";
	if (is_midplane(a->cable))
		return text(MIDPLANE "swap the blades %s and %s.", a->device->name,
			    c->device->name);
	/* Either end would do, so choose the one where the plugs are side by side. */
	if (one_host && peer(a)->device != peer(c)->device)
		return text("Swap the plugs in %s and %s.", end_text(a), end_text(c));
	return text("Swap the plugs in %s and %s.", end_text(peer(a)), end_text(peer(c)));
}

/* Planned a-b and c-d; found a-d and c-b. */
static void find_swapped(struct report *report, struct cable *cable)
{
	struct end *a = &cable->end[0], *b = &cable->end[1];
	struct end *d = counterpart(leads_to(a)), *c = peer(d);

	if (!d || d->cable->explained || !is_seen_at(b, leads_to(c)))
		return;
	explain(cable, counterpart(a)->cable);
	explain(d->cable, counterpart(c)->cable);
	if (is_midplane(cable) && is_known_swap(report, a->device->host, c->device->host))
		return;
	report_add(report, KIND_SWAPPED, .planned = { cable, d->cable },
		   .problem = text("%s goes to %s, and %s to %s", end_text(a), end_text(d),
				   end_text(c), end_text(b)),
		   .remedy = swap_remedy(a, c));
}

/* The plug that belongs in the planned port @wanted is in the scanned port @found. */
static void report_moved(struct report *report, enum kind kind, struct end *wanted,
			 struct end *found)
{
	const char *remedy = MIDPLANE "put the blade, its card and the switch where planned.";

	if (!is_midplane(wanted->cable))
		remedy = text("Move the plug from %s to %s.", end_text(found), end_text(wanted));
	explain(wanted->cable, found->cable);
	report_add(report, kind, .planned = { wanted->cable }, .seen = found->cable,
		   .problem = text("%s goes to %s, not to %s", end_text(peer(wanted)),
				   end_text(found), end_text(wanted)),
		   .remedy = remedy);
}

static bool is_same_host(const struct device *planned, const struct device *seen)
{
	if (seen->match)
		return seen->match->host == planned->host;
	return !seen->is_switch && !strcmp(short_name(seen), short_name(planned));
}

static void find_wrong_port(struct report *report, struct cable *cable)
{
	for (int i = 0; i < 2 && !cable->explained; i++) {
		struct end *wanted = &cable->end[i], *found = leads_to(peer(wanted));

		if (!wanted->device->is_switch && found &&
		    is_same_host(wanted->device, found->device))
			report_moved(report, KIND_WRONG_PORT, wanted, found);
	}
}

/* One end is in place, and the other is on the right switch or is a host's. */
static void find_moved_nearby(struct report *report, struct cable *cable)
{
	for (int i = 0; i < 2 && !cable->explained; i++) {
		struct end *wanted = &cable->end[i], *found = leads_to(peer(wanted));

		if (found &&
		    (!peer(wanted)->device->is_switch || found->device->match == wanted->device))
			report_moved(report, KIND_MOVED, wanted, found);
	}
}

static void find_moved_away(struct report *report, struct cable *cable)
{
	for (int i = 0; i < 2 && !cable->explained; i++) {
		struct end *wanted = &cable->end[i], *found = leads_to(peer(wanted));

		if (found && found->device->is_switch == wanted->device->is_switch)
			report_moved(report, found->device->match ? KIND_MOVED : KIND_WRONG_DEVICE,
				     wanted, found);
	}
}

static void find_moved_twice(struct report *report, struct cable *cable)
{
	const struct device *from = cable->end[0].device->match, *to = cable->end[1].device->match;

	for (struct end *end = from ? first_end(from) : NULL; end; end = next_end(end)) {
		if (end->cable->explained || peer(end)->device != to)
			continue;
		explain(cable, end->cable);
		report_add(report, KIND_MOVED, .planned = { cable }, .seen = end->cable,
			   .problem = text("%s goes to %s, with both ends in other ports than planned",
					   end_text(end), end_text(peer(end))),
			   .remedy = text("Run the cable from %s.", cable_text(cable)));
		return;
	}
}

static bool is_lost_switch(const struct device *device)
{
	return device->is_switch && !device->match && !device->ambiguous &&
	       device->network == NET_INFINIBAND;
}

static void find_missing(struct report *report, struct cable *cable)
{
	if (is_lost_switch(cable->end[0].device) || is_lost_switch(cable->end[1].device))
		return;
	cable->explained = true;
	report_add(report, KIND_MISSING, .planned = { cable },
		   .problem = text("no link from %s", cable_text(cable)),
		   .remedy = is_midplane(cable) ? RESEAT " Check that the blade is on." :
			     "Plug in or replace the cable, and check that both devices are on.");
}

/* One finding covers a switch that no scan reached, and all that lies behind it. */
static void report_lost(struct report *report, struct device *first, bool *done)
{
	scoped_list island = g_ptr_array_new();
	const struct cable *uplink = NULL;
	const char *who = first->name;
	int cables = 0;

	done[first->index] = true;
	g_ptr_array_add(island, first);
	for (int i = 0; i < island->len; i++) {
		for (struct end *end = first_end(island->pdata[i]); end; end = next_end(end)) {
			struct device *other = peer(end)->device;

			if (is_lost_switch(other) && !done[other->index]) {
				done[other->index] = true;
				g_ptr_array_add(island, other);
			}
			if (other->is_switch && other->match && !uplink)
				uplink = end->cable;
			cables += !end->cable->explained;
			end->cable->explained = true;
		}
	}
	if (island->len > 1)
		who = text("%s or the %s with it", who, text_count(island->len - 1, "switch"));
	report_add(report, uplink ? KIND_MISSING_SWITCH : KIND_NOT_SEEN, .device = first,
		   .planned = { uplink },
		   .problem = text("no scan reached %s, which leaves %s unchecked", who,
				   text_count(cables, "link")),
		   .remedy = uplink ? text("Check its power and its uplinks, such as %s.",
					   cable_text(uplink)) :
			     "It is on a subnet of its own: add a scan from there with --scan, or check its power.");
}

/* A device found only by its place must not contradict what the plan knows of it. */
static void check_identity(struct report *report, const struct device *device)
{
	const struct device *seen = device->match;
	bool by_place = device->matched_by == BY_NEIGHBOURS;
	bool renamed = !device->is_switch && has_own_name(seen) &&
		       strcmp(short_name(seen), short_name(device));

	if (by_place && (device->guid || renamed))
		report_add(report, KIND_WRONG_DEVICE, .device = device,
			   .problem = text("\"%s\" (GUID " GUID_FORMAT ") is cabled in the place of %s",
					   seen->description, seen->guid, device_text(device)),
			   .remedy = "Connect the planned device, or put this one's name and GUID in the plan.");
	else if (device->matched_by == BY_NAME && device->guid)
		report_add(report, KIND_NEW_GUID, .device = device,
			   .problem = text("%s has GUID " GUID_FORMAT ", not " GUID_FORMAT,
					   device_text(device), seen->guid, device->guid),
			   .remedy = "If it was replaced, update the GUIDs table.");
}

static void report_devices(struct plan *plan)
{
	g_autofree bool *done = g_new0(bool, plan->fabric.device_count);
	struct report *report = &plan->report;
	const struct device *unsure = NULL;
	int nameless = 0;

	for (struct device *device = plan->fabric.devices; device; device = device->next) {
		report->matched[device->matched_by]++;
		if (device->match)
			check_identity(report, device);
		else if (is_lost_switch(device) && !done[device->index])
			report_lost(report, device, done);
		if (device->matched_by == BY_NEIGHBOURS && !device->is_switch &&
		    !has_own_name(device->match) && !nameless++)
			unsure = device;
	}
	if (nameless)
		report_add(report, KIND_UNCHECKED, .device = unsure,
			   .problem = text("only the cabling identifies %s, so hosts that changed places would pass",
					   text_count(nameless, "adapter")),
			   .remedy = "List their GUIDs in a GUIDs table, or run rdma-ndd on the hosts.");
}

static void leave_out_unknowable(const struct fabric *fabric)
{
	for (struct cable *cable = fabric->cables; cable; cable = cable->next)
		cable->explained = cable_network(cable) != NET_INFINIBAND ||
				   cable->end[0].device->ambiguous ||
				   cable->end[1].device->ambiguous;
}

static void count_scannable(struct plan *plan)
{
	struct report *report = &plan->report;
	const struct cable *other = NULL;

	for (const struct cable *cable = plan->fabric.cables; cable; cable = cable->next) {
		if (cable_network(cable) == NET_INFINIBAND)
			continue;
		report->cables--;
		other = other ?: cable;
	}
	if (other)
		report_add(report, KIND_UNCHECKED, .planned = { other },
			   .problem = text("a scan cannot see %s, which leaves %s unchecked",
					   network_names[cable_network(other)],
					   text_count(plan->fabric.cable_count - report->cables,
						      "link")),
			   .remedy = "Check those by other means.");
}

static void note_unrated(struct plan *plan)
{
	const struct cable *first = NULL;
	int count = 0;

	for (const struct cable *cable = plan->fabric.cables; cable; cable = cable->next)
		if (cable_network(cable) == NET_INFINIBAND && !cable->rate.speed && !count++)
			first = cable;
	/* The lack of a legend has been warned of. */
	if (count && plan->tables.first[TABLE_LEGEND])
		report_add(&plan->report, KIND_UNCHECKED, .planned = { first },
			   .problem = text("no speed is planned for %s, so a degraded one would pass",
					   text_count(count, "link")),
			   .remedy = "Fill in the legend's Speed column, as 4x-10G.");
}

void compare(struct plan *plan, struct scan *scan)
{
	static void (*const passes[])(struct report *, struct cable *) = {
		find_right, find_swapped, find_wrong_port, find_moved_nearby, find_moved_away,
		find_moved_twice, find_missing,
	};
	struct report *report = &plan->report;
	struct cable *cable;

	report->compared = true;
	count_scannable(plan);
	note_unrated(plan);
	match_devices(plan, scan);
	leave_out_unknowable(&plan->fabric);
	leave_out_unknowable(&scan->fabric);

	for (int i = 0; i < G_N_ELEMENTS(passes); i++)
		for (cable = plan->fabric.cables; cable; cable = cable->next)
			if (!cable->explained)
				passes[i](report, cable);
	report_devices(plan);
	for (cable = scan->fabric.cables; cable; cable = cable->next)
		if (!cable->explained)
			report_add(report, KIND_EXTRA, .seen = cable,
				   .problem = text("a cable joins %s", cable_text(cable)),
				   .remedy = "Unplug it, or add it to the plan.");
}
