// SPDX-License-Identifier: GPL-2.0-only
/* cx2ctl take-over */
#include "card.h"
#include "commands.h"

static bool bind_to(const struct card *card, const char *driver)
{
	int error = attribute_write(card->folder, "driver_override", driver);

	if (error)
		die("cannot reserve %s: %s", card->address, g_strerror(error));
	attribute_write(card->folder, "driver/unbind", card->address);
	attribute_write(format("/sys/bus/pci/drivers/%s", driver), "bind", card->address);
	return is(one_card(card->address)->driver, driver);
}

/* A card is never left without a driver that it had. */
static void move(const struct card *card, const char *driver)
{
	const char *cause;
	bool is_back;

	ignore_interruptions();
	kernel_log_skip();
	if (bind_to(card, driver))
		return;

	cause = kernel_says(card->address, "see the kernel's log");
	is_back = card->driver && bind_to(card, card->driver);
	attribute_write(card->folder, "driver_override", card->override);
	if (is_back)
		die("%s could not start %s, so it is back with %s: %s", driver, card->address,
		    card->driver, cause);
	die("%s could not start %s: %s", driver, card->address, cause);
}

static void load(const char *driver)
{
	if (!g_file_test(format("/sys/bus/pci/drivers/%s", driver), G_FILE_TEST_EXISTS) &&
	    !run(NULL, "modprobe", driver))
		die("cannot load %s, so nothing has changed", driver);
	/* Older kernels leave stock's upper halves to be loaded by hand. */
	if (is(driver, STOCK_DRIVER))
		run(NULL, "modprobe", "--all", "--quiet", "mlx4_en", "mlx4_ib");
}

/* A card that was given to a guest, say, moves only if it is named. */
static bool is_movable(const struct card *card, bool named)
{
	const char *owner = card->driver ?: card->override;

	return card->device != RECOVERY_ID &&
	       (named || !*owner || is(owner, STOCK_DRIVER) || is(owner, OUR_DRIVER));
}

int take_over_main(int argc, char **argv)
{
	gboolean undo = FALSE, yes = FALSE;
	const GOptionEntry options[] = {
		{ "undo", 0, 0, G_OPTION_ARG_NONE, &undo, "Give the card to " STOCK_DRIVER },
		{ "yes", 'y', 0, G_OPTION_ARG_NONE, &yes, "Do not ask" },
		{}
	};
	const struct syntax syntax = { "[CARD]", "Give cards to " OUR_DRIVER " without a reboot.",
				       options, 0, 1 };
	const char *name = *parse_options(&syntax, argv);
	const char *driver = undo ? STOCK_DRIVER : OUR_DRIVER;
	struct card **cards = cards_named(name);
	json_t *result = json_array();
	int status = EXIT_CLEAN;

	need_root("change a card's driver");
	load(driver);
	for (; *cards; cards++) {
		struct card *card = one_card((*cards)->address);

		if (!is(card->driver, driver) && is_movable(card, name) &&
		    (yes || !card->driver ||
		     confirm(format("The links of %s will drop, and its interfaces lose their addresses. Go on?",
				    card->address)))) {
			move(card, driver);
			card = one_card(card->address);
		}

		if (!is(card->driver, driver))
			status = EXIT_FINDINGS;
		say("%s has %s.", card->address, card->driver ?: "no driver");
		json_array_append_new(result, json_pack("{ssso}", "address", card->address,
							"driver", json_text(card->driver)));
	}
	return finish(json_pack("{so}", "cards", result), status);
}
