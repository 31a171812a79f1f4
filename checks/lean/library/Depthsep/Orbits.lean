import Depthsep.Unlinking
/-! The rule `recurrence`: one layer for each step computes a sequence. -/
namespace Depthsep
variable {K : Type} [OrderedField K]

/-- The layers `L` have these `hidden` neurons, and hand on `last`, whatever follows them. -/
private def Reaches {X : Type} (L : List Layer) (inputs hidden last : List (X → K)) : Prop :=
  ∀ M later f, Network .feedforward .relu M last later f →
    Network .feedforward .relu (L ++ M) inputs (hidden ++ later) f

/-- At the start the state is a mix of the inputs. In each step it is a mix of ReLUs that read it. -/
theorem computeAll_orbit {n : Nat} (width size : Nat) (D : (Fin n → K) → Prop)
    (start : (Fin n → K) → List K) (step : (Fin n → K) → Nat → (Nat → K) → List K)
    (first : List (List K)) (sums mixes : Nat → List (List K)) (narrow : ∀ i, (sums i).length ≤ width)
    (starts : ∀ x, D x → start x = first.map (applyRow · ((coordinates n).map (· x))))
    (steps : ∀ x, D x → ∀ i, step x i (orbit (start x) (step x) i) = (mixes i).map
      (applyRow · (applyLayers [sums i] ((List.range size).map (orbit (start x) (step x) i)))))
    (i : Nat) : ComputeAll (layers i fun _ => ⟨width, 1⟩) D fun x => orbit (start x) (step x) i := by
  have entry (rows : List (List K)) (values : List K) (j : Nat) :
      (rows.map (applyRow · values)).getD j 0 = applyRow (rows.getD j []) values := by
    simp only [List.getD_eq_getElem?_getD, List.getElem?_map]
    cases rows[j]? <;> rfl
  suffices ∃ hidden last, Reaches (layers i fun _ => ⟨width, 1⟩) (coordinates n) hidden last ∧
      ∀ j, Spanned last D fun x => orbit (start x) (step x) i j by
    obtain ⟨hidden, last, reaches, state⟩ := this
    exact ⟨hidden, fun j => (state j).imp fun f h =>
      ⟨by simpa using reaches [] [] f ⟨rfl, h.1⟩, fun x hx => (h.2 x hx).symm⟩⟩
  induction i with
  | zero =>
    exact ⟨[], _, fun _ _ _ h => h, fun j => ⟨_, affine_applyRow (first.getD j []) _,
      fun x hx => by simp only [orbit, starts x hx, entry]⟩⟩
  | succ i ih =>
    obtain ⟨hidden, last, reaches, state⟩ := ih
    obtain ⟨value, follows⟩ := Classical.axiomOfChoice state
    let read := (List.range size).map value
    let rows := sums i ++ List.replicate (width - (sums i).length) []
    let own (rows : List (List K)) := rows.map fun row x => relu (applyRow row (read.map (· x)))
    have layer (rows) : Neurons .feedforward .relu 1 last (own rows) := by
      induction rows with
      | nil => exact .nil
      | cons row _ ih =>
        exact ih.unlinked_relu
          ((affine_applyRow row read).trans (List.forall_mem_map.2 fun j _ => (follows j).1))
    refine ⟨hidden ++ own rows, own rows, fun M later f network => ?_, fun j =>
      ⟨_, (affine_applyRow ((mixes i).getD j []) (own (sums i))).mono (by simp +contextual [own, rows]),
        fun x hx => ?_⟩⟩
    · rw [layers_succ, List.append_assoc, List.append_assoc]
      exact reaches _ _ f ⟨_, _, later, layer rows, by simp [own, rows, narrow i], rfl, network, rfl⟩
    · have same : (List.range size).map (orbit (start x) (step x) i) = read.map (· x) := by
        simp only [read, List.map_map]
        exact List.map_congr_left fun j _ => (follows j).2 x hx
      simp only [orbit, steps x hx, entry, same, applyLayers, own, List.map_map, Function.comp_def]

/-- With one input, the layers compute each multiple of an entry of the state, plus a constant. -/
theorem ComputeAll.unrolled {L : List Layer} {D : (Fin 1 → K) → Prop} {state : (Fin 1 → K) → Nat → K}
    (h : ComputeAll L D state) (j : Nat) (w b low high : K)
    (inside : ∀ x, low ≤ x → x ≤ high → D fun _ => x) :
    ComputesOn ⟨.feedforward, .relu, L⟩ (fun x => low ≤ x ∧ x ≤ high) fun x => w * state (fun _ => x) j + b := by
  obtain ⟨hidden, each⟩ := h
  obtain ⟨f, network, follows⟩ := each j
  obtain ⟨g, outputs, same⟩ := Outputs.transport (new := [fun x : K => x]) (S := fun p x => p = fun _ => x)
    ⟨hidden, network⟩ (List.forall_mem_map.2 fun i _ =>
      ⟨_, .source List.mem_cons_self, fun _ _ same => congrFun same i⟩) nofun nofun
  exact ⟨_, Computes.scale (A := ⟨_, _, L⟩) w b outputs, fun x ⟨l, r⟩ => by
    simp only [← same _ x rfl, follows _ (inside x l r)]⟩

theorem ComputesOn.close {A : Architecture} {target g : K → K} {low high error : K}
    (h : ComputesOn A (fun x => low ≤ x ∧ x ≤ high) g)
    (close : ∀ x, low ≤ x → x ≤ high → abs (target x - g x) ≤ error) :
    ∃ f, Computes A f ∧ ∀ x, low ≤ x → x ≤ high → abs (target x - f x) ≤ error :=
  let ⟨f, computes, same⟩ := h
  ⟨f, computes, fun x l r => same x ⟨l, r⟩ ▸ close x l r⟩

end Depthsep
