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
