// The engine's `metrology`: from an indexed list and its spots to a refined list.
#include "api/logging.hpp"
#include "experiment/lattices/lattice_problem.hpp"
#include "experiment/refinement/tile_refinement.hpp"
#include "formats/refl_table.hpp"
#include "reference/lattices.hpp"
#include "support/units.hpp"

namespace braggbench {
namespace {

using expt::Vector2d;

// Programs that take stills one by one give each a detector of its own.
void require_one_detector(const std::vector<expt::Experiment>& stills, const std::string& name) {
  constexpr double kSamePlaceMm = 1;
  const auto is_alike = [](const expt::Panel& one, const expt::Panel& other) {
    return one.fast_count == other.fast_count && one.slow_count == other.slow_count &&
           (one.origin_mm - other.origin_mm).norm() < kSamePlaceMm;
  };
  for (const expt::Experiment& still : stills) {
    if (still.scan)
      reject("experiment {} of {} is a sweep, and metrology takes stills", still.lattice, name);
    if (!std::ranges::equal(still.detector->panels(), stills[0].detector->panels(), is_alike))
      reject("experiments {} and {} of {} have different detectors", stills[0].lattice,
             still.lattice, name);
  }
}

std::optional<Vector3d> index_near(const expt::Crystal& crystal, const Vector3d& spot_per_A) {
  const reference::Lattice lattice(
      reference::reduced(CrystalSymmetry(crystal.hall_symbol).to_primitive() * crystal.direct_A));
  if (!lattice.is_within(spot_per_A, usual_tolerance_per_A(lattice.basis_A()))) return {};
  return (crystal.direct_A * lattice.node_per_A(spot_per_A)).array().rint();
}

std::vector<expt::TileSpot> indexed_spots(const ReflTable& table,
                                          const std::vector<expt::Experiment>& stills,
                                          const std::vector<expt::Entry>& entries,
                                          const std::vector<expt::Tile>& tiles) {
  if (!table.columns.contains("miller_index"))
    reject("{} has no indices; give the table that `index` or dials.index wrote", table.source);
  std::map<std::int32_t, std::size_t> crystal_of_id;
  for (std::size_t n = 0; n < stills.size(); ++n) {
    const auto id = static_cast<std::int32_t>(stills[n].lattice);
    crystal_of_id[id] = n;
    const std::string& identifier = entries[id].identifier;
    if (table.identifiers.contains(id) && !identifier.empty() &&
        table.identifiers.at(id) != identifier)
      reject("{} belongs to another list: its experiment {} has another identifier", table.source,
             id);
  }
  std::map<std::uint64_t, std::size_t> tile_of_panel;
  for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
    for (const std::uint32_t panel : tiles[tile].panels) tile_of_panel[panel] = tile;
  }
  const auto ids = table.values<std::int32_t>("id");
  const auto indices = table.values<refl::Index>("miller_index");
  const auto panels = table.values<std::uint64_t>("panel");
  const auto points = table.values<refl::Triple>("xyzobs.px.value");
  const auto flags = table.values<std::uint64_t>("flags");
  std::vector<expt::TileSpot> spots;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    if (ids[row] < 0 || indices[row] == refl::Index{}) continue;
    // The place of an integrated reflection is no centroid, unless it is a strong spot too.
    if ((flags[row] & refl::kSummed) != 0 && (flags[row] & refl::kStrong) == 0) continue;
    const Vector2d point_px(points[row][0], points[row][1]);
    if (!crystal_of_id.contains(ids[row]) || !tile_of_panel.contains(panels[row]) ||
        !point_px.allFinite())
      reject("{} belongs to another list: it has a spot of experiment {} on panel {}", table.source,
             ids[row], panels[row]);
    const std::size_t crystal = crystal_of_id[ids[row]];
    spots.push_back({{stills[crystal], {static_cast<std::uint32_t>(panels[row]), point_px}},
                     Eigen::Vector3i(indices[row].data()).cast<double>(),
                     crystal,
                     tile_of_panel[panels[row]]});
  }
  if (spots.empty()) reject("{} has no indexed strong spot", table.source);
  if (!table.columns.contains("imageset_id")) return spots;

  // Indexing rejects the spots that contradict the old geometry most. Without them the detector
  // would move only a part of the way, so those near a node come back.
  const auto imagesets = table.values<std::int32_t>("imageset_id");
  std::map<std::int32_t, std::set<std::size_t>> crystals_on;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    if (crystal_of_id.contains(ids[row]))
      crystals_on[imagesets[row]].insert(crystal_of_id[ids[row]]);
  }
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const Vector2d point_px(points[row][0], points[row][1]);
    if (ids[row] >= 0 || !tile_of_panel.contains(panels[row]) || !point_px.allFinite()) continue;
    for (const std::size_t crystal : crystals_on[imagesets[row]]) {
      const expt::Sighting sighting(stills[crystal],
                                    {static_cast<std::uint32_t>(panels[row]), point_px});
      if (const auto index = index_near(stills[crystal].crystal, sighting.spot_per_A)) {
        spots.push_back({sighting, *index, crystal, tile_of_panel[panels[row]]});
        break;
      }
    }
  }
  return spots;
}

// The laboratory's x to the right and y upwards, as seen from the sample.
std::array<double, 2> in_picture(const Vector3d& vector_mm, const expt::Panel& first) {
  Vector3d normal = first.fast.cross(first.slow);
  if (normal.dot(first.origin_mm) > 0) normal = -normal;
  const Vector3d right = Vector3d::UnitY().cross(normal).normalized();
  return {vector_mm.dot(right), vector_mm.dot(normal.cross(right))};
}

RefinedTile describe_tile(const expt::Tile& tile, const expt::FittedTile& fitted,
                          const expt::Detector& detector) {
  RefinedTile described{tile.name, 0, fitted.is_refined, {}, {}, {}, {}};
  for (int n = 0; n < 6; ++n) {
    described.moves.at(n) = fitted.moves[n] * (n < 3 ? 1 : kDegreesPerRadian);
    described.errors.at(n) = fitted.errors[n] * (n < 3 ? 1 : kDegreesPerRadian);
  }
  for (const std::uint32_t number : tile.panels) {
    const expt::Panel& panel = detector.panels()[number];
    const Vector3d along_mm = panel.fast_count * panel.pixel_mm.x() * panel.fast;
    const Vector3d down_mm = panel.slow_count * panel.pixel_mm.y() * panel.slow;
    for (const auto& [x, y] : {std::pair{0, 0}, {1, 0}, {1, 1}, {0, 1}})
      described.corners_mm.push_back(
          in_picture(panel.origin_mm + x * along_mm + y * down_mm, detector.panels()[0]));
  }
  return described;
}

void add_residuals(const std::vector<expt::TileSpot>& spots, const expt::Detector& detector,
                   Metrology& result) {
  for (const expt::TileSpot& spot : spots) {
    RefinedTile& tile = result.tiles[spot.tile];
    if (!spot.miss.allFinite() || (tile.is_refined && !spot.is_used)) continue;
    ++tile.spots;
    result.used_spots += spot.is_used ? 1 : 0;
    const expt::Panel& panel = *spot.sighting.panel;
    for (const std::size_t when : {0, 1}) {
      const Vector2d miss_mm =
          (when == 0 ? spot.first_miss : spot.miss).head<2>().cwiseProduct(panel.pixel_mm);
      tile.residuals_mm.at(when).push_back(
          in_picture(-miss_mm.x() * panel.fast - miss_mm.y() * panel.slow, detector.panels()[0]));
      if (spot.is_used) result.rmsd_mm.at(when) += miss_mm.squaredNorm();
    }
  }
  for (double& squares : result.rmsd_mm)
    squares = std::sqrt(squares / static_cast<double>(result.used_spots));
}

}  // namespace

Metrology Engine::metrology(const std::filesystem::path& expt_file,
                            const std::filesystem::path& refl_file, std::uint32_t level) const {
  InputContext context;
  const InputFile list = read_file(expt_file);
  std::vector<expt::Experiment> stills = expt::read_without_images(list, context);
  tell_all(options_.log, context);
  require_one_detector(stills, expt_file);
  std::vector<expt::Crystal> crystals;
  for (expt::Experiment& still : stills) {
    still.detector = stills[0].detector;
    crystals.push_back(still.crystal);
  }
  const expt::Detector& detector = *stills[0].detector;
  std::vector<expt::Entry> entries = expt::entries_of(list);
  expt::Json model = entries[stills[0].lattice]["detector"];
  const std::vector<expt::Tile> tiles = expt::tiles_at(model, level);
  std::vector<expt::TileSpot> spots =
      indexed_spots(read_refl(read_file(refl_file)), stills, entries, tiles);

  std::vector<expt::FittedTile> fitted;
  fitted.reserve(tiles.size());
  for (const expt::Tile& tile : tiles)
    fitted.push_back(expt::movable_tile(tile, detector, level == 0));
  if (!expt::refine_tiles(fitted, crystals, spots))
    tell(options_.log, "warning: the tiles were still moving when the refinement stopped");
  if (std::ranges::none_of(fitted, &expt::FittedTile::is_refined))
    reject("no tile at level {} has {} usable spots; give more stills, or a lower level", level,
           expt::kLeastSpotsOfTile);

  Metrology result{{}, {}, crystals.size(), spots.size()};
  for (std::size_t n = 0; n < tiles.size(); ++n) {
    if (fitted[n].is_refined) expt::move_tile(model, tiles[n], fitted[n].motion());
    result.tiles.push_back(describe_tile(tiles[n], fitted[n], detector));
  }
  add_residuals(spots, detector, result);

  for (std::size_t n = 0; n < stills.size(); ++n) {
    expt::Entry& entry = entries[stills[n].lattice];
    expt::Json crystal = entry["crystal"];
    crystal.erase("B_covariance");
    crystal.update(expt::json_of(expt::Crystal{crystals[n].direct_A, crystals[n].hall_symbol}));
    entry.set("crystal", std::move(crystal));
  }
  const auto refined = std::make_shared<const expt::Json>(std::move(model));
  expt::ListBuilder written;
  for (expt::Entry& entry : entries) {
    if (entry.has("crystal")) entry.models["detector"] = refined;
    written.add(entry);
  }
  result.expt = written.text();
  return result;
}

}  // namespace braggbench
