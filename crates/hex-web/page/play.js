// The game in play, the selected unit, and the orders that a click on a cell stands for.

import { Chart, Kind } from './chart.js';

/**
 * Sends `change` when there is something new to show, `played` with the events of each order that
 * was carried out, and `refused` with the reason for each that was not.
 */
export class Play extends EventTarget {
  table = null;
  view = null;
  chart = null;
  /** The selected unit, with its `range`, `targets` and `sites`. */
  unit = null;
  /** The cell that the player points at. */
  pointed = null;
  /** The cells of each turn of the unit's route: to the cell pointed at, or else to its goal. */
  route = null;
  /** The cell that was selected before each order, to go back to after an undo. */
  #selections = [];

  /** Goes over to another game. */
  open(table) {
    this.table?.free();
    this.table = table;
    this.#selections = [];
    this.#refresh(null);
  }

  /** The units that can still act, and are not on their way somewhere. */
  get waiting() {
    return this.view.units.filter((unit) => unit.canAttack || (unit.pointsLeft > 0 && unit.goal === unit.at));
  }

  get isSettler() {
    return this.chart.tiles.get(this.unit?.at)?.piece === Kind.SETTLER;
  }

  get canSettle() {
    return this.unit?.sites.includes(this.unit.at) ?? false;
  }

  select(at) {
    const unit = this.#unitAt(at);
    this.unit = unit ? { ...unit, ...JSON.parse(this.table.choices(at)) } : null;
    this.point(null);
  }

  /** Selects the next unit that waits for orders or, if none does, the next of all. */
  selectNext() {
    const units = this.waiting.length > 0 ? this.waiting : this.view.units;
    const place = units.findIndex((unit) => unit.at === this.unit?.at);
    this.select(units[(place + 1) % units.length]?.at);
  }

  point(at) {
    this.pointed = at;
    const to = at === null || this.#unitAt(at) ? this.unit?.goal : at;
    const isJourney = this.unit && to !== this.unit.at && !this.unit.targets.includes(to);
    this.route = isJourney ? JSON.parse(this.table.route(this.unit.at, to)) : null;
    this.dispatchEvent(new Event('change'));
  }

  /** Acts on a click. A finger cannot hover, so its first tap on a cell only shows the route. */
  choose(at, isTouch) {
    if (at === null || at === this.unit?.at) this.select(null);
    else if (this.#unitAt(at)) this.select(at);
    else if (!this.unit || (isTouch && at !== this.pointed)) this.point(at);
    else if (this.unit.targets.includes(at)) this.#order({ do: 'attack', unit: this.unit.at, foe: at });
    else this.#order({ do: 'move', unit: this.unit.at, to: at });
  }

  settle() {
    if (this.isSettler) this.#order({ do: 'settle', unit: this.unit.at });
  }

  /** Has the unit give up its far goal. */
  halt() {
    this.#order({ do: 'move', unit: this.unit.at, to: this.unit.at });
  }

  endTurn() {
    this.#order({ do: 'end-turn' });
  }

  undo() {
    if (this.view.canUndo) this.#order({ do: 'undo' });
  }

  #unitAt(at) {
    return this.view.units.find((unit) => unit.at === at);
  }

  #order(order) {
    let events;
    try {
      events = JSON.parse(this.table.order(JSON.stringify(order)));
    } catch (reason) {
      this.dispatchEvent(new CustomEvent('refused', { detail: String(reason) }));
      return;
    }
    const walk = events.find((event) => event.what === 'moved' && event.path[0] === this.unit?.at);
    if (order.do === 'undo') {
      this.#refresh(this.#selections.pop());
    } else {
      this.#selections.push(this.unit?.at);
      this.#refresh(walk ? walk.path.at(-1) : this.unit?.at);
    }
    this.dispatchEvent(new CustomEvent('played', { detail: { order, events } }));
  }

  #refresh(selected) {
    this.view = JSON.parse(this.table.view());
    this.chart = new Chart(this.view);
    this.select(selected);
  }
}
