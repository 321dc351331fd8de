/* The classes of product in IFC2X3 to IFC4X3. A file has their names in capitals. */
#include "import/ifc/ifc.h"

#include <stdlib.h>

/* The list is in alphabetical order, ignoring case. */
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

const char *vxl_ifc_class(const vxl_entity *entity) {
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

static size_t find_not_physical(const vxl_entity *entity) {
    size_t index = 0;
    while (index < NOT_PHYSICAL_COUNT && !vxl_entity_is(entity, not_physical[index]))
        index++;
    return index;
}

bool vxl_ifc_is_physical(const vxl_entity *product) {
    return find_not_physical(product) == NOT_PHYSICAL_COUNT;
}

size_t vxl_ifc_list_not_physical(const vxl_step *step, const char **names) {
    bool is_there[NOT_PHYSICAL_COUNT + 1] = {false};
    for (const vxl_entity *entity = step->entities.at; entity < VXL_END(step->entities); entity++) {
        if (vxl_ifc_class(entity))
            is_there[find_not_physical(entity)] = true;
    }
    size_t count = 0;
    for (size_t i = 0; i < NOT_PHYSICAL_COUNT; i++) {
        if (is_there[i])
            names[count++] = not_physical[i];
    }
    return count;
}
