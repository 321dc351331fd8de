/* An IFC's products: their classes, and the scene's objects that they become. */
#include "import/ifc/ifc.h"

#include <stdio.h>

/* The classes of product in IFC2X3 to IFC4X3, in alphabetical order, ignoring case. A file has their names in
 * capitals. */
// clang-format off
static const char *const classes[] = {
    "Actuator", "AirTerminal", "AirTerminalBox", "AirToAirHeatRecovery", "Alarm", "Alignment",
    "AlignmentCant", "AlignmentHorizontal", "AlignmentSegment", "AlignmentVertical", "Annotation",
    "AudioVisualAppliance", "Beam", "BeamStandardCase", "Bearing", "Boiler", "Borehole", "Bridge",
    "BridgePart", "Building", "BuildingElementPart", "BuildingElementProxy", "BuildingStorey", "BuiltElement",
    "Burner", "CableCarrierFitting", "CableCarrierSegment", "CableFitting", "CableSegment",
    "CaissonFoundation", "ChamferEdgeFeature", "Chiller", "Chimney", "CivilElement", "Coil", "Column",
    "ColumnStandardCase", "CommunicationsAppliance", "Compressor", "Condenser", "Controller",
    "ConveyorSegment", "CooledBeam", "CoolingTower", "Course", "Covering", "CurtainWall", "Damper",
    "DeepFoundation", "DiscreteAccessory", "DistributionBoard", "DistributionChamberElement",
    "DistributionControlElement", "DistributionElement", "DistributionFlowElement", "DistributionPort",
    "Door", "DoorStandardCase", "DuctFitting", "DuctSegment", "DuctSilencer", "EarthworksCut",
    "EarthworksElement", "EarthworksFill", "ElectricalElement", "ElectricAppliance",
    "ElectricDistributionBoard", "ElectricDistributionPoint", "ElectricFlowStorageDevice",
    "ElectricFlowTreatmentDevice", "ElectricGenerator", "ElectricMotor", "ElectricTimeControl",
    "ElementAssembly", "EnergyConversionDevice", "Engine", "EquipmentElement", "EvaporativeCooler",
    "Evaporator", "ExternalSpatialElement", "Facility", "FacilityPartCommon", "Fan", "Fastener", "Filter",
    "FireSuppressionTerminal", "FlowController", "FlowFitting", "FlowInstrument", "FlowMeter",
    "FlowMovingDevice", "FlowSegment", "FlowStorageDevice", "FlowTerminal", "FlowTreatmentDevice", "Footing",
    "FurnishingElement", "Furniture", "GeographicElement", "Geomodel", "Geoslice", "GeotechnicalStratum",
    "Grid", "HeatExchanger", "Humidifier", "ImpactProtectionDevice", "Interceptor", "JunctionBox", "Kerb",
    "Lamp", "LightFixture", "LinearElement", "LinearPositioningElement", "LiquidTerminal", "MarineFacility",
    "MarinePart", "MechanicalFastener", "MedicalDevice", "Member", "MemberStandardCase",
    "MobileTelecommunicationsAppliance", "MooringDevice", "MotorConnection", "NavigationElement",
    "OpeningElement", "OpeningStandardCase", "Outlet", "Pavement", "Pile", "PipeFitting", "PipeSegment",
    "Plate", "PlateStandardCase", "ProjectionElement", "ProtectiveDevice", "ProtectiveDeviceTrippingUnit",
    "Proxy", "Pump", "Rail", "Railing", "Railway", "RailwayPart", "Ramp", "RampFlight", "Referent",
    "ReinforcedSoil", "ReinforcingBar", "ReinforcingMesh", "Road", "RoadPart", "Roof", "RoundedEdgeFeature",
    "SanitaryTerminal", "Sensor", "ShadingDevice", "Sign", "Signal", "Site", "Slab", "SlabElementedCase",
    "SlabStandardCase", "SolarDevice", "Space", "SpaceHeater", "SpatialZone", "StackTerminal", "Stair",
    "StairFlight", "StructuralCurveAction", "StructuralCurveConnection", "StructuralCurveMember",
    "StructuralCurveMemberVarying", "StructuralCurveReaction", "StructuralLinearAction",
    "StructuralLinearActionVarying", "StructuralPlanarAction", "StructuralPlanarActionVarying",
    "StructuralPointAction", "StructuralPointConnection", "StructuralPointReaction",
    "StructuralSurfaceAction", "StructuralSurfaceConnection", "StructuralSurfaceMember",
    "StructuralSurfaceMemberVarying", "StructuralSurfaceReaction", "SurfaceFeature", "SwitchingDevice",
    "SystemFurnitureElement", "Tank", "Tendon", "TendonAnchor", "TendonConduit", "TrackElement",
    "Transformer", "TransportElement", "TubeBundle", "UnitaryControlElement", "UnitaryEquipment", "Valve",
    "Vehicle", "VibrationDamper", "VibrationIsolator", "VirtualElement", "VoidingFeature", "Wall",
    "WallElementedCase", "WallStandardCase", "WasteTerminal", "Window", "WindowStandardCase"};
// clang-format on

static int compare_with_class(const void *key, const void *element) {
    const char *type = key;
    const char *name = *(const char *const *)element;
    for (; *name && *type == (*name & ~0x20); type++)
        name++;
    return (*type == '(' ? 0 : *type) - (*name & ~0x20);
}

/* The entity's class as the standard spells it, without "Ifc". NULL unless the entity is a product: one that
 * has a place. */
static const char *class_of(const vxl_entity *entity) {
    if (!entity || strncmp(entity->text, "IFC", 3) != 0)
        return NULL;
    const char *const *found =
        bsearch(entity->text + 3, classes, VXL_COUNT_OF(classes), sizeof *classes, compare_with_class);
    return found ? *found : NULL;
}

// clang-format off
static const char *const not_physical[] = {
    "IFCALIGNMENT", "IFCALIGNMENTCANT", "IFCALIGNMENTHORIZONTAL", "IFCALIGNMENTSEGMENT", "IFCALIGNMENTVERTICAL",
    "IFCANNOTATION", "IFCCHAMFEREDGEFEATURE", "IFCDISTRIBUTIONPORT", "IFCEARTHWORKSCUT",
    "IFCEXTERNALSPATIALELEMENT", "IFCGRID", "IFCOPENINGELEMENT", "IFCOPENINGSTANDARDCASE", "IFCREFERENT",
    "IFCROUNDEDEDGEFEATURE", "IFCSPACE", "IFCSPATIALZONE", "IFCVIRTUALELEMENT", "IFCVOIDINGFEATURE"};
// clang-format on

enum { NOT_PHYSICAL_COUNT = VXL_COUNT_OF(not_physical) };
_Static_assert((int)NOT_PHYSICAL_COUNT <= VXL_IFC_MOST_NOT_PHYSICAL, "callers make room for that many");

/* Returns NOT_PHYSICAL_COUNT for a physical thing, unlike spaces, openings and the like. */
static size_t find_not_physical(const vxl_entity *entity) {
    size_t index = 0;
    while (index < NOT_PHYSICAL_COUNT && !vxl_entity_is(entity, not_physical[index]))
        index++;
    return index;
}

size_t vxl_ifc_list_not_physical(const vxl_step *step, const char **names) {
    bool is_there[NOT_PHYSICAL_COUNT + 1] = {false};
    for (const vxl_entity *entity = step->entities.at; entity < VXL_END(step->entities); entity++) {
        if (class_of(entity))
            is_there[find_not_physical(entity)] = true;
    }
    size_t count = 0;
    for (size_t i = 0; i < NOT_PHYSICAL_COUNT; i++) {
        if (is_there[i])
            names[count++] = not_physical[i];
    }
    return count;
}

enum { GUID_LETTERS = 22, MOST_REPRESENTATIONS = 64 };

static void own_each(const vxl_step *step, const char *list, vxl_entity *owner, bool replaces) {
    for (const char *item = vxl_step_first(list); *item; item = vxl_step_next(item)) {
        vxl_entity *owned = vxl_step_follow(step, item);
        if (owned && (replaces || !owned->owner))
            owned->owner = owner;
    }
}

/* A part belongs to its whole, even if the file also puts it in a storey. */
void vxl_ifc_find_owners(const vxl_step *step) {
    for (vxl_entity *entity = step->entities.at; entity < VXL_END(step->entities); entity++) {
        if (vxl_entity_is(entity, "IFCSURFACESTYLE"))
            own_each(step, vxl_entity_argument(entity, 2), entity, false);
        const bool is_whole =
            vxl_entity_is(entity, "IFCRELAGGREGATES") || vxl_entity_is(entity, "IFCRELNESTS");
        if (!is_whole && !vxl_entity_is(entity, "IFCRELCONTAINEDINSPATIALSTRUCTURE"))
            continue;
        vxl_entity *owner = vxl_step_follow(step, vxl_entity_argument(entity, is_whole ? 4 : 5));
        if (class_of(owner))
            own_each(step, vxl_entity_argument(entity, is_whole ? 5 : 4), owner, is_whole);
    }
}

static void name_product(const vxl_entity *product, char whole[VXL_IFC_NAME_BYTES]) {
    enum { PART_BYTES = 64 };
    char name[VXL_IFC_NAME_BYTES - 2 * PART_BYTES - 8];
    char guid[PART_BYTES];
    vxl_step_name(vxl_entity_argument(product, 0), guid, sizeof guid);
    const bool has_name = vxl_step_name(vxl_entity_argument(product, 2), name, sizeof name);
    const char *known = class_of(product);
    const char *kind = known ? known : product->text;
    snprintf(whole, VXL_IFC_NAME_BYTES, "%s%.*s_%s_%s", known ? "Ifc" : "",
             (int)vxl_min_size(strcspn(kind, "("), PART_BYTES), kind, has_name ? name : "Unnamed", guid);
}

static vxl_status add_with_owners(vxl_import *import, vxl_entity *product) {
    if (product->node != VXL_ABSENT)
        return VXL_OK;
    if (product->owner)
        VXL_TRY(add_with_owners(import, product->owner));
    char name[VXL_IFC_NAME_BYTES];
    name_product(product, name);
    return vxl_import_node(import, vxl_word_of(name), product->owner ? product->owner->node : VXL_ABSENT,
                           &product->node);
}

vxl_status vxl_ifc_add_node(vxl_import *import, vxl_entity *product) {
    int depth = 1;
    for (const vxl_entity *above = product->owner; above; above = above->owner)
        VXL_TRY(vxl_check_node_depth(import, ++depth));
    return add_with_owners(import, product);
}

static bool has_body(const vxl_step *step, const vxl_entity *product) {
    static const char body[] = "'Body'";
    const vxl_entity *shape = vxl_step_follow(step, vxl_entity_argument(product, 6));
    const char *item = vxl_step_first(vxl_entity_argument(shape, 2));
    for (int i = 0; *item && i < MOST_REPRESENTATIONS; i++, item = vxl_step_next(item)) {
        if (vxl_strncasecmp(vxl_entity_argument(vxl_step_follow(step, item), 1), body, strlen(body)) == 0)
            return true;
    }
    return false;
}

static const char *guid_in(const char *name) {
    return name + strlen(name) - vxl_min_size(strlen(name), GUID_LETTERS);
}

/* Lists the GUIDs of the nodes that have triangles, or a descendant that has. */
static vxl_status list_filled_guids(vxl_import *import, vxl_table *guids) {
    const vxl_scene *scene = import->scene;
    bool *is_filled = calloc(scene->nodes.count + 1, sizeof *is_filled);
    vxl_status status = is_filled ? VXL_OK : VXL_OUT_OF_MEMORY(import->context);
    for (size_t i = scene->nodes.count; status == VXL_OK && i-- > 0;) {
        const vxl_node *node = &scene->nodes.at[i];
        if (!is_filled[i] && node->triangles == 0)
            continue;
        if (node->parent != VXL_ABSENT)
            is_filled[node->parent] = true;
        const char *guid = guid_in(vxl_name_of(scene, node->name));
        status = vxl_table_set(import->context, guids, guid, strlen(guid), 0);
    }
    free(is_filled);
    return status;
}

vxl_status vxl_ifc_warn_of_lost(vxl_import *import, const vxl_step *step, const char *reader) {
    vxl_table guids = {0};
    const vxl_status status = list_filled_guids(import, &guids);
    size_t count = 0;
    char first[VXL_IFC_NAME_BYTES];
    for (const vxl_entity *product = step->entities.at; status == VXL_OK && product < VXL_END(step->entities);
         product++) {
        if (!class_of(product) || find_not_physical(product) < NOT_PHYSICAL_COUNT || !has_body(step, product))
            continue;
        char name[VXL_IFC_NAME_BYTES];
        name_product(product, name);
        if (vxl_table_get(&guids, guid_in(name), strlen(guid_in(name))) == VXL_ABSENT && count++ == 0)
            memcpy(first, name, sizeof first);
    }
    if (count > 0)
        VXL_WARN(import,
                 "%s made no triangles of %zu of its elements, such as %s; export it with tessellated "
                 "geometry, as IFC4's Reference View has",
                 reader, count, first);
    vxl_table_free(&guids);
    return status;
}
