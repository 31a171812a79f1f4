import Depthsep.Nearby
import Depthsep.Witnesses
/-! Lower bounds on regions: a network with rational weights, evaluated at one point in each. -/
namespace Depthsep
open Fractions
noncomputable section
variable {K : Type} [OrderedField K] {n : Nat} {c : Nat → Rat}

/-- The affine map that a function follows round one point, if that point is `clear` of borders. -/
structure Germ where
  value : (Nat → Rat) → Rat
  clear : Bool

def point (c : Nat → Rat) : Fin n → K := fun i => ofRat (c i)

namespace Germ

def const (b : Rat) : Germ := ⟨fun _ => b, true⟩

def mix (w : Rat) (a b : Germ) : Germ := ⟨fun p => fused w (a.value p) (b.value p), a.clear && b.clear⟩

/-- The values at the unit vectors and the origin, which tell affine maps apart. -/
def signature (n : Nat) (a : Germ) : List Rat :=
  (List.range (n + 1)).map fun i => a.value fun j => if j = i then 1 else 0

/-- The germ keeps its sign round `c`: it is not zero there, or is zero everywhere. -/
def settled (n : Nat) (c : Nat → Rat) (a : Germ) : Bool :=
  a.clear && (a.value c != 0 || (a.signature n).all (· == 0))

def larger (n : Nat) (c : Nat → Rat) (a b : Germ) : Germ :=
  ⟨if (mix (-1) b a).value c ≤ 0 then b.value else a.value, (mix (-1) b a).settled n c⟩

def Follows (c : Nat → Rat) (a : Germ) (f : (Fin n → K) → K) : Prop :=
  a.clear → ∃ t, Affine (coordinates n) t ∧ (∀ p, t (point p) = ofRat (a.value p)) ∧
    Near (point c) fun y => f y = t y

variable {a b : Germ} {f g : (Fin n → K) → K}

theorem Follows.congr (h : a.Follows c f) (same : ∀ x, g x = f x) : a.Follows c g := funext same ▸ h

theorem follows_const (q : Rat) : (const q).Follows c fun _ : Fin n → K => ofRat q :=
  fun _ => ⟨_, .bias _, fun _ => rfl, .all fun _ => rfl⟩

theorem follows_zero : (const 0).Follows c fun _ : Fin n → K => 0 :=
  (follows_const 0).congr fun _ => ofRat_zero.symm

theorem Follows.mix (w : Rat) (ha : a.Follows c f) (hb : b.Follows c g) :
    (mix w a b).Follows c fun x => ofRat w * f x + g x := fun clear => by
  obtain ⟨s, affineS, valueS, nearS⟩ := ha (Bool.and_eq_true_iff.1 clear).1
  obtain ⟨t, affineT, valueT, nearT⟩ := hb (Bool.and_eq_true_iff.1 clear).2
  exact ⟨_, affineS.mix (ofRat w) affineT, fun p => by simp [Germ.mix, valueS, valueT],
    (nearS.and nearT).imp fun _ h => by simp only [h.1, h.2]⟩

theorem Follows.sub (ha : a.Follows c f) (hb : b.Follows c g) :
    (Germ.mix (-1) b a).Follows c fun x => f x - g x :=
  (hb.mix (-1) ha).congr fun _ => by rw [ofRat_neg, ofRat_one]; grind only

theorem point_unit (i : Nat) : point (fun j => if j = i then 1 else 0) = unit (K := K) (n := n) i :=
  funext fun j => by simp only [point, unit]; split <;> simp

theorem Follows.sign (h : a.Follows c f) (settled : a.settled n c) :
    Near (point c) fun y => 0 < f y ↔ 0 < a.value c := by
  simp only [Germ.settled, Bool.and_eq_true, Bool.or_eq_true, bne_iff_ne] at settled
  obtain ⟨t, affine, value, near⟩ := h settled.1
  have above : 0 < t (point c) ↔ 0 < a.value c := by rw [value, ← ofRat_lt (K := K), ofRat_zero]
  suffices Near (point c) fun y => 0 < t y ↔ 0 < t (point c) from
    (near.and this).imp fun _ h => by rw [h.1, h.2, above]
  rcases settled.2 with nonzero | zero
  · replace nonzero : t (point c) ≠ 0 := by rwa [value, ← ofRat_zero, Ne, ofRat_inj]
    clear above settled value h
    by_cases above : 0 < t (point c)
    · exact (affine.stays_positive above).imp fun _ _ => by grind only
    · exact (affine.stays_negative (by grind only)).imp fun _ _ => by grind only
  · have zero := affine.eq_zero fun i le => by
      have := List.forall_mem_map.1 (List.all_eq_true.1 zero) i (List.mem_range.2 (by omega))
      rw [← point_unit, value, beq_iff_eq.1 this, ofRat_zero]
    exact .all fun y => by rw [zero, zero]

theorem Follows.larger (ha : a.Follows c f) (hb : b.Follows c g) :
    (larger n c a b).Follows c fun x => maximum (f x) (g x) := fun settled => by
  have sign := (ha.sub hb).sign settled
  obtain ⟨clearB, clearA⟩ := Bool.and_eq_true_iff.1 (Bool.and_eq_true_iff.1 settled).1
  simp only [Germ.larger]
  generalize (Germ.mix (-1) b a).value c = gap at sign
  split
  · obtain ⟨t, affine, value, near⟩ := hb clearB
    exact ⟨t, affine, value, (near.and sign).imp fun _ h => (if_pos (by grind only)).trans h.1⟩
  · obtain ⟨t, affine, value, near⟩ := ha clearA
    exact ⟨t, affine, value, (near.and sign).imp fun _ h => (if_neg (by grind only)).trans h.1⟩

def activate (n : Nat) (c : Nat → Rat) (g : Nat → Germ) : Activation → Germ
  | .relu => larger n c (g 0) (const 0)
  | .leaky slope => larger n c (g 0) (mix slope (g 0) (const 0))
  | .abs => larger n c (g 0) (mix (-1) (g 0) (const 0))
  | .hardtanh => mix (-1) (larger n c (g 0) (const 1)) (mix 1 (larger n c (g 0) (const (-1))) (const 1))
  | .maxout rank => (List.range rank).foldr (fun r => larger n c (g r)) (g 0)

theorem follows_activate (σ : Activation) {a : Nat → Germ} {g : Nat → (Fin n → K) → K}
    (each : ∀ r, (a r).Follows c (g r)) :
    (activate n c a σ).Follows c fun x => σ.apply fun r => g r x := by
  cases σ with
  | relu => exact (each 0).larger follows_zero
  | leaky slope => exact (each 0).larger (((each 0).mix slope follows_zero).congr (by grind only))
  | abs => exact (each 0).larger ((follows_zero.sub (each 0)).congr (by grind only))
  | hardtanh =>
    refine ((((each 0).larger (follows_const (-1))).mix 1 (follows_const 1)).sub
      ((each 0).larger (follows_const 1))).congr fun x => ?_
    simp only [Activation.apply, ofRat_neg, ofRat_one]
    grind only [maximum, minimum]
  | maxout rank =>
    simp only [activate, Activation.apply]
    induction List.range rank with
    | nil => exact each 0
    | cons r _ ih => exact (each r).larger ih

/-- The germs are those of the functions, one by one. -/
inductive Track (c : Nat → Rat) : List Germ → List ((Fin n → K) → K) → Prop
  | nil : Track c [] []
  | cons {a f germs sources} :
    a.Follows c f → Track c germs sources → Track c (a :: germs) (f :: sources)

variable {germs others : List Germ} {sources more : List ((Fin n → K) → K)}

theorem Track.length (h : Track c germs sources) : germs.length = sources.length := by
  induction h <;> simp [*]

theorem Track.append (h : Track c germs sources) (rest : Track c others more) :
    Track c (germs ++ others) (sources ++ more) := by
  induction h with
  | nil => exact rest
  | cons head _ ih => exact .cons head ih

def sum (bias : Rat) : List Rat → List Germ → Germ
  | w :: ws, a :: germs => if w = 0 then sum bias ws germs else mix w a (sum bias ws germs)
  | _, _ => const bias

def row (row : Row) (germs : List Germ) : Germ := sum (row.headD 0) row.tail germs

theorem Track.row (h : Track c germs sources) (r : Row) :
    (row r germs).Follows c (r.function sources) := by
  unfold Germ.row Row.function
  generalize r.tail = ws
  induction h generalizing ws with
  | nil => cases ws <;> exact follows_const _
  | cons head _ ih =>
    obtain _ | ⟨w, ws⟩ := ws
    · exact follows_const _
    simp only [sum, weighted]
    split
    · rename_i zero
      exact (ih ws).congr fun _ => by rw [zero, ofRat_zero]; grind only
    · exact head.mix w (ih ws)

variable (kind : Kind) (σ : Activation)

def neurons (n : Nat) (c : Nat → Rat) (chain : Nat) (inputs : List Germ) :
    List Row → List Germ → List Germ
  | [], earlier => earlier
  | first :: rows, earlier =>
    let sources := reads kind inputs earlier
    let sum (r) := row (first.drop (r * (sources.length + 1))) sources
    let linked := kind = .linked ∧ earlier.length % chain ≠ 0
    neurons n c chain inputs rows <| activate n c
      (fun r => if linked then mix (-1) (earlier.headD (const 0)) (sum r) else sum r) σ :: earlier

theorem Track.neurons (given : Track c germs sources) (known : Track c others more) (chain : Nat)
    (rows : List Row) : Track c (neurons kind σ n c chain germs rows others)
      (neuronsOf kind σ chain sources rows more) := by
  induction rows generalizing others more with
  | nil => exact known
  | cons first rows ih =>
    have read : Track c (reads kind germs others) (reads kind sources more) := by
      unfold reads
      split
      · exact given.append known
      · exact given
    refine ih (.cons (follows_activate σ fun r => ?_) known)
    simp only [link, known.length, read.length]
    split
    · refine (read.row _).sub ?_
      cases known
      · exact follows_zero
      · assumption
    · exact (read.row _).congr fun _ => by grind only

def streams (n : Nat) : Nat := if kind = .residual then n else 0

/-- The germs of the hidden neurons and of the output. In a residual layer, the neurons' rows come
after one mix for each coordinate of the stream. -/
def network (n : Nat) (c : Nat → Rat) (output : Row) :
    List Layer → List (List Row) → List Germ → List Germ × Germ
  | layer :: rest, rows :: later, inputs =>
    let own := neurons kind σ n c layer.chain inputs (rows.drop (streams kind n)) []
    let after := network n c output rest later <| match kind with
      | .residual => inputs.zipWith (fun s r => mix 1 s (row r own)) (rows.take n)
      | .densenet => own ++ inputs
      | _ => own
    (own ++ after.1, after.2)
  | _, _, inputs => ([], row output inputs)

theorem exists_network (output : Row) (L : List Layer) (all : List (List Row))
    (inputs : List ((Fin n → K) → K)) (stream : kind = .residual → inputs.length = n)
    (sizes : all.map (·.length) = L.map fun l => l.width + streams kind n) :
    ∃ hidden f, Network kind σ L inputs hidden f ∧ ∀ c germs, Track c germs inputs →
      Track c (network kind σ n c output L all germs).1 hidden ∧
      (network kind σ n c output L all germs).2.Follows c f := by
  induction L generalizing all inputs with
  | nil => exact ⟨[], _, ⟨rfl, output.affine inputs⟩, fun _ _ h => ⟨.nil, h.row output⟩⟩
  | cons l L ih =>
    obtain _ | ⟨rows, later⟩ := all
    · cases sizes
    obtain ⟨size, sizes⟩ := List.cons.inj sizes
    obtain ⟨layer, width⟩ :=
      neuronsOf_neurons kind σ (chain := l.chain) (inputs := inputs) (rows.drop (streams kind n)) .nil
    have own (c germs) (h : Track c germs inputs) := h.neurons kind σ .nil l.chain (rows.drop (streams kind n))
    generalize neuronsOf kind σ l.chain inputs (rows.drop (streams kind n)) [] = first at layer width own
    obtain ⟨next, hands, stream, passes⟩ : ∃ next, HandsOn kind inputs first next ∧
        (kind = .residual → next.length = n) ∧ ∀ c germs own, Track c germs inputs →
        Track c own first → Track c (match (generalizing := false) kind with
          | .residual => germs.zipWith (fun s r => mix 1 s (row r own)) (rows.take n)
          | .densenet => own ++ germs
          | _ => own) next := by
      clear ih own layer
      cases kind
      case residual =>
        have := stream rfl
        refine ⟨_, ⟨(rows.take n).map (·.function first), by simp [streams] at size ⊢; omega,
          List.forall_mem_map.2 fun r _ => r.affine first, rfl⟩, by simp [streams] at size ⊢; omega,
          fun c germs own given known => ?_⟩
        clear this stream
        generalize rows.take n = mixes
        induction given generalizing mixes with
        | nil => exact .nil
        | cons head _ ih =>
          obtain _ | ⟨r, mixes⟩ := mixes
          · exact .nil
          exact .cons ((head.mix 1 (known.row r)).congr fun _ => by rw [ofRat_one]; grind only) (ih _)
      case densenet => exact ⟨_, rfl, nofun, fun _ _ _ given known => known.append given⟩
      all_goals exact ⟨_, rfl, nofun, fun _ _ _ _ known => known⟩
    obtain ⟨hidden, f, rest, tracks⟩ := ih later next stream sizes
    refine ⟨_, f, ⟨first, next, hidden, layer, by simp at width size; omega, hands, rest, rfl⟩,
      fun c germs given => ?_⟩
    have after := tracks c _ (passes c germs _ given (own c germs given))
    exact ⟨(own c germs given).append after.1, after.2⟩

theorem Track.pattern (h : Track c germs sources) (settled : germs.all (settled n c)) :
    Near (point c) fun y => pattern sources y = germs.map fun a => decide (0 < a.value c) := by
  induction h with
  | nil => exact .all fun _ => rfl
  | cons head _ ih =>
    obtain ⟨first, rest⟩ := Bool.and_eq_true_iff.1 settled
    exact ((head.sign first).and (ih rest)).imp fun _ h =>
      List.cons_eq_cons.2 ⟨decide_eq_decide.2 h.1, h.2⟩

end Germ

variable {W : Weights} {A : Architecture} {points : List (List Rat)}

def Weights.germs (W : Weights) (A : Architecture) (n : Nat) (c : List Rat) : List Germ × Germ :=
  Germ.network A.kind A.activation n (c.getD · 0) W.output A.layers W.layers
    ((List.finRange n).map fun i => ⟨fun p => p i.val, true⟩)

def Weights.fitInputs (W : Weights) (A : Architecture) (n : Nat) : Bool :=
  W.layers.map (·.length) = A.layers.map fun l => l.width + Germ.streams A.kind n

theorem Weights.tracked (fit : W.fitInputs A n) :
    ∃ hidden f, Network A.kind A.activation A.layers (coordinates (K := K) n) hidden f ∧
      ∀ c : List Rat, Germ.Track (c.getD · 0) (W.germs A n c).1 hidden ∧
        (W.germs A n c).2.Follows (c.getD · 0) f := by
  obtain ⟨hidden, f, network, tracks⟩ := Germ.exists_network A.kind A.activation W.output _ _
    (coordinates (K := K) n) (by simp [coordinates]) (of_decide_eq_true fit)
  refine ⟨hidden, f, network, fun c => tracks _ _ ?_⟩
  unfold coordinates
  induction List.finRange n with
  | nil => exact .nil
  | cons i _ ih =>
    exact .cons (fun _ => ⟨_, .source (List.mem_map_of_mem (List.mem_finRange i)), fun _ => rfl,
      .all fun _ => rfl⟩) ih

/-- The entries rise strictly, so they differ. This is quicker to check than all pairs. -/
def rising {α : Type} [LT α] [DecidableLT α] : List α → Bool
  | a :: b :: rest => a < b && rising (b :: rest)
  | _ => true

theorem nodup_of_rising {α : Type} [LT α] [DecidableLT α] {L : List α} (h : rising L)
    (trans : ∀ a b c : α, a < b → b < c → a < c) (irrefl : ∀ a : α, ¬a < a) : L.Nodup := by
  suffices L.Pairwise (· < ·) by
    exact List.Pairwise.imp (S := (· ≠ ·)) (by rintro a _ lt rfl; exact irrefl a lt) this
  fun_induction rising L with
  | case1 a b rest ih =>
    simp only [Bool.and_eq_true, decide_eq_true_eq] at h
    have later := ih h.2
    exact .cons (List.forall_mem_cons.2
      ⟨h.1, fun c mem => trans a b c h.1 (List.rel_of_pairwise_cons later mem)⟩) later
  | case2 L short => match L with
    | [] | [_] => simp
    | _ :: _ :: _ => exact (short _ _ _ rfl).elim

/-- A pattern, as a binary number. -/
def binary (bits : List Bool) : Nat := bits.foldr (fun bit rest => 2 * rest + bit.toNat) 0

def Weights.showsRegions (W : Weights) (A : Architecture) (n : Nat) (points : List (List Rat)) : Bool :=
  W.fitInputs A n && points.all (fun c => (W.germs A n c).1.all (Germ.settled n (c.getD · 0))) &&
  rising (points.map fun c => binary ((W.germs A n c).1.map fun a => 0 < a.value (c.getD · 0)))

def Weights.showsLinearRegions (W : Weights) (A : Architecture) (n : Nat) (points : List (List Rat)) :
    Bool :=
  W.fitInputs A n && points.all (fun c => (W.germs A n c).2.clear) &&
  rising (points.map fun c => (W.germs A n c).2.signature n)

/-- Points that keep clear of the borders, and have different patterns, lie in different regions. -/
theorem Weights.regions (W : Weights) (points : List (List Rat)) (check : W.showsRegions A n points) :
    RegionsAttained A n (points.length : K) := by
  simp only [showsRegions, Bool.and_eq_true] at check
  obtain ⟨⟨fit, settled⟩, differ⟩ := check
  obtain ⟨hidden, f, network, tracks⟩ := tracked (K := K) fit
  have near (c) (mem : c ∈ points) := (tracks c).1.pattern (List.all_eq_true.1 settled c mem)
  have stays (c) (mem : c ∈ points) := (near c mem).imp fun _ h => h.trans (near c mem).self.symm
  refine ⟨hidden, f, points.map fun c : List Rat => point (c.getD · 0), network,
    ⟨?_, List.forall_mem_map.2 stays⟩,
    by rw [List.length_map]; exact Std.le_refl _⟩
  have differ := nodup_of_rising differ (fun _ _ _ => Nat.lt_trans) Nat.lt_irrefl
  simp only [List.Nodup, List.pairwise_map] at differ ⊢
  exact differ.imp_of_mem fun first second ne same =>
    ne (congrArg binary (((near _ first).self.symm.trans same).trans (near _ second).self))

/-- Each affine map that the output follows round some point needs a linear region of its own. -/
theorem Weights.linearRegions (W : Weights) (points : List (List Rat))
    (check : W.showsLinearRegions A n points) : LinearRegionsAttained A n (points.length : K) := by
  simp only [showsLinearRegions, Bool.and_eq_true] at check
  obtain ⟨⟨fit, clear⟩, differ⟩ := check
  obtain ⟨hidden, f, network, tracks⟩ := tracked (K := K) fit
  refine ⟨hidden, f, network, fun regions ⟨all, linear⟩ => cast_le.2 ?_⟩
  obtain ⟨form, follows⟩ :=
    Classical.axiomOfChoice fun R : {R // R ∈ regions} => (linear R.1 R.2).2
  have differ : ((points.map fun c => (W.germs A n c).2.signature n).map (·.map (ofRat (K := K)))).Nodup :=
    (nodup_of_rising differ (fun _ _ _ => List.lt_trans) List.lt_irrefl).map _ fun _ _ ne same =>
      ne ((List.map_inj_right fun _ _ => ofRat_inj.1).1 same)
  have := differ.length_le_of_subset
    (l₂ := (regions.attach.map form).map fun t => (List.range (n + 1)).map fun i => t (unit i))
    <| List.forall_mem_map.2 <| List.forall_mem_map.2 fun c mem => by
      obtain ⟨t, affine, value, near⟩ := (tracks c).2 (List.all_eq_true.1 clear c mem)
      refine List.mem_map.2 ⟨t, near.among affine (List.forall_mem_map.2 fun R _ => (follows R).1)
        fun x => ?_, by simp [Germ.signature, ← value, Germ.point_unit]⟩
      obtain ⟨R, mem, inside⟩ := all x
      exact ⟨_, List.mem_map_of_mem (List.mem_attach _ ⟨R, mem⟩), (follows ⟨R, mem⟩).2 x inside⟩
  simpa using this

end
end Depthsep
