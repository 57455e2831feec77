// The work group, and what a thread can say to the host.

__intrinsic_op(group_size) uint __groupSize(uint axis);
__intrinsic_op(group_count) uint __groupCount(uint axis);
int3 WorkgroupSize() { return int3(__groupSize(0), __groupSize(1), __groupSize(2)); }
uint3 WorkgroupCount() { return uint3(__groupCount(0), __groupCount(1), __groupCount(2)); }

__intrinsic_op(print) void printf<each T>(String format, expand each T arguments);

// Barriers, in the bits of ir::BarrierBits.

static const uint __sharedMemory = 1;
static const uint __deviceMemory = 2;
static const uint __allMemory = __sharedMemory | __deviceMemory;
static const uint __waitForGroup = 4;
static const uint __waitForWave = 8;

__intrinsic_op(barrier) void __barrier(uint bits);

void GroupMemoryBarrier() { __barrier(__sharedMemory); }
void DeviceMemoryBarrier() { __barrier(__deviceMemory); }
void AllMemoryBarrier() { __barrier(__allMemory); }

void GroupMemoryBarrierWithGroupSync() { __barrier(__sharedMemory | __waitForGroup); }
void DeviceMemoryBarrierWithGroupSync() { __barrier(__deviceMemory | __waitForGroup); }
void AllMemoryBarrierWithGroupSync() { __barrier(__allMemory | __waitForGroup); }

void GroupMemoryBarrierWithWaveSync() { __barrier(__sharedMemory | __waitForWave); }
void AllMemoryBarrierWithWaveSync() { __barrier(__allMemory | __waitForWave); }
void GroupMemoryBarrierWithWaveMaskSync(WaveMask mask) { GroupMemoryBarrierWithWaveSync(); }
void AllMemoryBarrierWithWaveMaskSync(WaveMask mask) { AllMemoryBarrierWithWaveSync(); }

T workgroupUniformLoad<T>(__ref T place)
{
    GroupMemoryBarrierWithGroupSync();
    let value = place;
    GroupMemoryBarrierWithGroupSync();
    return value;
}

// Clocks, which count in a unit of the device's choosing.

#define CLOCK(T, name, scope)                                          \
    T name()                                                           \
    {                                                                  \
        return spirv_asm                                               \
        {                                                              \
            OpCapability ShaderClockKHR;                               \
            OpExtension "SPV_KHR_shader_clock";                        \
            result : $$T = OpReadClockKHR scope                        \
        };                                                             \
    }
CLOCK(uint2, getRealtimeClock, Device)
CLOCK(uint2, clock2x32ARB, Subgroup)
CLOCK(uint64_t, clockARB, Subgroup)
uint getRealtimeClockLow() { return getRealtimeClock().x; }

// A case of `__stage_switch`. It takes a bit for each stage.
__intrinsic_op(is_in_stages) bool __isInStages(int stages);
