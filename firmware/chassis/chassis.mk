# SPDX-License-Identifier: GPL-2.0-only
# The switches between the lab's blades: build/cx2chassis.

CHASSIS_PACKAGES := glib-2.0 jansson zlib
CHASSIS_SOURCES := $(wildcard firmware/chassis/*.c firmware/wire/*.c)
CHASSIS_OBJECTS := $(CHASSIS_SOURCES:firmware/%.c=build/cx2chassis.obj/%.o)
CHASSIS_CFLAGS = -std=gnu11 -D_GNU_SOURCE -O2 -g -Wall -Wextra -Werror -Wmissing-prototypes \
	-Wno-unused-parameter -Wno-missing-field-initializers -Ifirmware/wire \
	$(shell pkg-config --cflags $(CHASSIS_PACKAGES))

build/cx2chassis: $(CHASSIS_OBJECTS)
	@echo "  LD      $@"
	@$(CC) -o $@ $^ $(shell pkg-config --libs $(CHASSIS_PACKAGES))

build/cx2chassis.obj/%.o: firmware/%.c
	@mkdir -p $(@D)
	@echo "  CC      $<"
	@$(CC) $(CHASSIS_CFLAGS) -MMD -MP -c -o $@ $<

-include $(CHASSIS_OBJECTS:.o=.d)
