# Builds outside the source tree, in $(BUILD).
#
#   make -C proofs          compile everything, then run check.sh
#   make -C proofs oracle   only the extracted program that answers for the cipher vectors

BUILD := ../build/proofs
override BUILD := $(abspath $(BUILD))

SOURCES := $(wildcard *.v */*.v)
OBJECTS := $(SOURCES:%.v=$(BUILD)/%.vo)

.PHONY: check oracle
.DELETE_ON_ERROR:

check: $(OBJECTS) $(BUILD)/oracle
	@./check.sh $(BUILD)

oracle: $(BUILD)/oracle

# Extraction writes to the current folder, so coqc runs in the build folder.
$(BUILD)/%.vo: %.v Makefile
	@echo coqc $<
	@mkdir -p $(@D)
	@cd $(BUILD) && coqc -q -noglob -w +default -Q . Casemate -o $*.vo "$(CURDIR)/$<"

$(BUILD)/oracle: Oracle/oracle.ml $(BUILD)/Oracle/Extract.vo
	@echo ocamlopt $<
	@cp $< $(BUILD)
	@cd $(BUILD) && ocamlopt -inline 100 -o oracle extracted.mli extracted.ml oracle.ml

$(BUILD)/depend.mk: $(SOURCES)
	@mkdir -p $(@D)
	@coqdep -Q . Casemate $(SOURCES) > $@.raw
	@sed -E 's|[^ ]+\.vo|$$(BUILD)/&|g' $@.raw > $@

include $(BUILD)/depend.mk
