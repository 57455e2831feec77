// A flow moves neighbouring pixels alike, so the lanes hand on their terms as in a stencil.
RWStructuredBuffer<Atomic<float>> sums;
StructuredBuffer<float> flow;

[numthreads(64, 1, 1)]
void main(uint t: SV_DispatchThreadID)
{
    uint at = uint(t + flow[t]);
    sums[at].add(1);
    sums[at + 1].add(2);
}

/* Pass: atomic merging
Before {
  %0: structured_buffer<f32, rw, dim1> = load @sums
  %1: &storage [f32; 0] = contents %0
  %2: structured_buffer<f32, dim1> = load @flow
  %3: &uniform [f32; 0] = contents %2
  %4: u32 = dispatch_thread_id 0u
  %5: &uniform f32 = access %3, %4
  %6: f32 = load %5
  %7: f32 = convert %4
  %8: f32 = add %6, %7
  %9: u32 = convert %8
  %10: &storage f32 = access %1, %9
  %11: f32 = atomic_add %10, 1.0
  %12: u32 = add %9, 1u
  %13: &storage f32 = access %1, %12
  %14: f32 = atomic_add %13, 2.0
}
After {
  %0: u32 = lane_count
  %1: bool = le 32u, %0
  %2: u32 = lane_index
  %3: structured_buffer<f32, dim1> = load @flow
  %4: &uniform [f32; 0] = contents %3
  %5: u32 = dispatch_thread_id 0u
  %6: &uniform f32 = access %4, %5
  %7: f32 = load %6
  %8: f32 = convert %5
  %9: f32 = add %7, %8
  %10: u32 = convert %9
  %11: f32, %12: f32 = if %1 {
    yield 1.0, 2.0
  } else {
    %13: u32x4 = wave_ballot true
    %14: bool = lt %2, 32u
    %15: u32 = convert %14
    %16: u32 = and %2, 31u
    %17: u32 = shl %15, %16
    %18: u32 = wave_or %17
    %19: bool = le 16u, %0
    %20: u32 = extract %13, 0u
    %21: u32 = select %19, %20, %18
    %22: u32 = shr %21, 1u
    %23: u32 = and %22, %21
    %24: u32 = shl %23, 1u
    %25: u32 = and %17, %24
    %26: bool = ne %25, 0u
    %27: u32 = add %2, 4294967295u
    %28: u32 = select %26, %27, %2
    %29: u32 = wave_shuffle %10, %28
    %30: u32 = and %17, %23
    %31: bool = ne %30, 0u
    %32: u32 = add %2, 1u
    %33: u32 = select %31, %32, %2
    %34: u32 = wave_shuffle %10, %33
    %35: u32 = add %29, 1u
    %36: bool = eq %35, %10
    %37: bool = and %26, %36
    %38: f32 = select %37, 2.0, 0.0
    %39: f32 = add %38, 1.0
    %40: u32 = add %34, 4294967295u
    %41: bool = eq %10, %40
    %42: bool = and %31, %41
    %43: f32 = select %42, 0.0, 2.0
    yield %39, %43
  }
  %44: bool = if %1 {
    %45: u32x4 = wave_ballot true
    %46: bool = lt %2, 32u
    %47: u32 = convert %46
    %48: u32 = and %2, 31u
    %49: u32 = shl %47, %48
    %50: u32 = wave_or %49
    %51: bool = le 16u, %0
    %52: u32 = extract %45, 0u
    %53: u32 = select %51, %52, %50
    %54: u32 = bit_count %53
    %55: u32 = extract %45, 1u
    %56: u32 = select %51, %55, 0u
    %57: u32 = bit_count %56
    %58: u32 = add %54, %57
    %59: bool = eq %58, %0
    yield %59
  } else {
    yield false
  }
  %60: structured_buffer<f32, rw, dim1> = load @sums
  %61: &storage [f32; 0] = contents %60
  if %44 {
    %62: bool = wave_any true
    %63: u32 = wave_or 1u
    %64: bool = le 16u, %0
    %65: bool = ne %63, 0u
    %66: bool = select %64, %62, %65
    if %66 {
      %67: u32 = and %2, 1u
      %68: bool = ne %67, 0u
      %69: f32 = select %68, 1.0, 2.0
      %70: u32 = xor %2, 1u
      %71: f32 = wave_shuffle %69, %70
      %72: u32 = sub %2, %67
      %73: u32 = wave_shuffle %10, %72
      %74: u32 = add %72, 1u
      %75: u32 = wave_shuffle %10, %74
      %76: f32 = select %68, %71, 1.0
      %77: bool = ne %76, 0.0
      %78: u32 = add %73, %67
      if %77 {
        %79: &storage f32 = access %61, %78
        %80: f32 = atomic_add %79, %76
      }
      %81: f32 = select %68, 2.0, %71
      %82: bool = ne %81, 0.0
      %83: u32 = add %75, %67
      if %82 {
        %84: &storage f32 = access %61, %83
        %85: f32 = atomic_add %84, %81
      }
    }
  }
  %86: &storage f32 = access %61, %10
  %87: u32 = add %10, 1u
  %88: &storage f32 = access %61, %87
  if %44 {
  } else {
    %89: f32 = atomic_add %86, %11
    %90: bool = ne %12, 0.0
    if %90 {
      %91: f32 = atomic_add %88, %12
    }
  }
}
*/
