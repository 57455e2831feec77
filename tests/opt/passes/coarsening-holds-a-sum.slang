// On a CPU eight threads do the work of all, and each adds its sum once.
RWStructuredBuffer<Atomic<float>> sums;

[numthreads(64, 1, 1)]
void main(uint t: SV_DispatchThreadID)
{
    for (int k = 0; k < 4; k++)
        sums[k].add(t);
}

/* Pass: thread coarsening
Before {
  %0: u32x4 = wave_ballot true
  %1: u32 = lane_index
  %2: bool = lt %1, 32u
  %3: u32 = convert %2
  %4: u32 = and %1, 31u
  %5: u32 = shl %3, %4
  %6: u32 = wave_or %5
  %7: u32 = lane_count
  %8: bool = le 16u, %7
  %9: u32 = extract %0, 0u
  %10: u32 = select %8, %9, %6
  %11: u32 = bit_count %10
  %12: u32 = extract %0, 1u
  %13: u32 = select %8, %12, 0u
  %14: u32 = bit_count %13
  %15: u32 = add %11, %14
  %16: bool = eq %7, %15
  %17: bool = le 8u, %7
  %18: bool = and %16, %17
  %19: u32 = dispatch_thread_id 0u
  %20: f32 = convert %19
  %21: structured_buffer<f32, rw, dim1> = load @sums
  %22: &storage [f32; 0] = contents %21
  if %18 {
    %23: u32 = xor %1, 1u
    %24: f32 = wave_shuffle %20, %23
    %25: f32 = wave_shuffle %20, %23
    %26: u32 = and %1, 2u
    %27: bool = ne %26, 0u
    %28: f32 = add %24, %20
    %29: f32 = add %25, %20
    %30: f32 = select %27, %28, %29
    %31: u32 = xor %1, 2u
    %32: f32 = wave_shuffle %30, %31
    %33: f32 = select %27, %29, %28
    %34: f32 = add %32, %33
    %35: u32 = xor %1, 4u
    %36: f32 = wave_shuffle %34, %35
    %37: bool = le 32u, %7
    %38: u32 = and %1, 4u
    %39: bool = ne %38, 0u
    %40: f32 = add %36, %34
    %41: f32 = select %39, 0.0, %40
    %42: u32 = and %1, 1u
    %43: bool = ne %42, 0u
    %44: u32 = select %43, 3u, 2u
    %45: u32 = select %43, 1u, 0u
    %46: u32 = select %27, %44, %45
    if %37 {
      %47: u32 = xor %1, 8u
      %48: f32 = wave_shuffle %41, %47
      %49: u32 = and %1, 8u
      %50: bool = ne %49, 0u
      %51: f32 = add %48, %41
      %52: f32 = select %50, 0.0, %51
      %53: u32 = xor %1, 16u
      %54: f32 = wave_shuffle %52, %53
      %55: bool = le 64u, %7
      %56: u32 = and %1, 16u
      %57: bool = ne %56, 0u
      %58: f32 = add %54, %52
      %59: f32 = select %57, 0.0, %58
      %60: f32 = if %55 {
        %61: u32 = xor %1, 32u
        %62: f32 = wave_shuffle %59, %61
        %63: f32 = add %62, %59
        yield %63
      } else {
        yield %59
      }
      if %2 {
        %64: bool = ne %60, 0.0
        if %64 {
          %65: &storage f32 = access %22, %46
          %66: f32 = atomic_add %65, %60
        }
      }
    } else {
      %67: f32 = if %8 {
        %68: u32 = xor %1, 8u
        %69: f32 = wave_shuffle %41, %68
        %70: f32 = add %69, %41
        yield %70
      } else {
        yield %41
      }
      %71: bool = lt %1, 8u
      if %71 {
        %72: bool = ne %67, 0.0
        if %72 {
          %73: &storage f32 = access %22, %46
          %74: f32 = atomic_add #4 %73, %67
        }
      }
    }
  } else {
    %75: u32 = loop max_iters 4 0u (%76: u32) {
      %77: u32 = and %76, 2u
      %78: bool = ne %77, 0u
      %79: u32 = and %76, 1u
      %80: bool = ne %79, 0u
      %81: u32 = select %80, 3u, 2u
      %82: u32 = select %80, 1u, 0u
      %83: u32 = select %78, %81, %82
      %84: &storage f32 = access %22, %83
      %85: f32 = atomic_add %84, %20
      %86: u32 = add %76, 1u
      %87: bool = lt %86, 4u
      yield %87, %86
    }
  }
}
After {
  %0: u32 = lane_count
  %1: bool = le 16u, %0
  %2: u32 = lane_index
  if %1 {
    %3: u32x4 = wave_ballot true
    %4: u32 = extract %3, 1u
    %5: u32 = bit_count %4
    %6: u32 = extract %3, 0u
    %7: u32 = bit_count %6
    %8: u32 = add %5, %7
    %9: bool = eq %8, %0
    %10: bool = le 8u, %0
    %11: bool = and %9, %10
    %12: u32 = dispatch_thread_id 0u
    %13: f32 = convert %12
    %14: bool = lt %2, 32u
    %15: structured_buffer<f32, rw, dim1> = load @sums
    %16: &storage [f32; 0] = contents %15
    if %11 {
      %17: u32 = xor %2, 1u
      %18: f32 = wave_shuffle %13, %17
      %19: f32 = wave_shuffle %13, %17
      %20: u32 = and %2, 2u
      %21: bool = ne %20, 0u
      %22: f32 = add %18, %13
      %23: f32 = add %19, %13
      %24: f32 = select %21, %22, %23
      %25: u32 = xor %2, 2u
      %26: f32 = wave_shuffle %24, %25
      %27: f32 = select %21, %23, %22
      %28: f32 = add %26, %27
      %29: u32 = xor %2, 4u
      %30: f32 = wave_shuffle %28, %29
      %31: bool = le 32u, %0
      %32: u32 = and %2, 4u
      %33: bool = ne %32, 0u
      %34: f32 = add %30, %28
      %35: f32 = select %33, 0.0, %34
      %36: u32 = and %2, 1u
      %37: bool = ne %36, 0u
      %38: u32 = select %37, 3u, 2u
      %39: u32 = select %37, 1u, 0u
      %40: u32 = select %21, %38, %39
      if %31 {
        %41: u32 = xor %2, 8u
        %42: f32 = wave_shuffle %35, %41
        %43: u32 = and %2, 8u
        %44: bool = ne %43, 0u
        %45: f32 = add %42, %35
        %46: f32 = select %44, 0.0, %45
        %47: u32 = xor %2, 16u
        %48: f32 = wave_shuffle %46, %47
        %49: bool = le 64u, %0
        %50: u32 = and %2, 16u
        %51: bool = ne %50, 0u
        %52: f32 = add %48, %46
        %53: f32 = select %51, 0.0, %52
        %54: f32 = if %49 {
          %55: u32 = xor %2, 32u
          %56: f32 = wave_shuffle %53, %55
          %57: f32 = add %56, %53
          yield %57
        } else {
          yield %53
        }
        if %14 {
          %58: bool = ne %54, 0.0
          if %58 {
            %59: &storage f32 = access %16, %40
            %60: f32 = atomic_add %59, %54
          }
        }
      } else {
        %61: u32 = xor %2, 8u
        %62: f32 = wave_shuffle %35, %61
        %63: bool = lt %2, 8u
        %64: f32 = add %62, %35
        if %63 {
          %65: bool = ne %64, 0.0
          if %65 {
            %66: &storage f32 = access %16, %40
            %67: f32 = atomic_add #4 %66, %64
          }
        }
      }
    } else {
      %68: u32 = loop max_iters 4 0u (%69: u32) {
        %70: u32 = and %69, 2u
        %71: bool = ne %70, 0u
        %72: u32 = and %69, 1u
        %73: bool = ne %72, 0u
        %74: u32 = select %73, 3u, 2u
        %75: u32 = select %73, 1u, 0u
        %76: u32 = select %71, %74, %75
        %77: &storage f32 = access %16, %76
        %78: f32 = atomic_add %77, %13
        %79: u32 = add %69, 1u
        %80: bool = lt %79, 4u
        yield %80, %79
      }
    }
  } else {
    %81: u32 = group_index
    %82: bool = lt %81, 8u
    if %82 {
      %83: &local [f32; 1] = var
      %84: &local f32 = access %83, 0u
      store %84, 0.0
      %85: &local [u32; 1] = var
      %86: bool = lt %2, 32u
      %87: u32 = convert %86
      %88: u32 = and %2, 31u
      %89: u32 = shl %87, %88
      %90: bool = le 8u, %0
      %91: u32 = group_id 0u
      %92: u32 = mul %91, 64u
      %93: u32 = xor %2, 1u
      %94: u32 = and %2, 2u
      %95: bool = ne %94, 0u
      %96: u32 = xor %2, 2u
      %97: u32 = xor %2, 4u
      %98: bool = lt %2, 8u
      %99: u32 = and %2, 4u
      %100: bool = ne %99, 0u
      %101: u32 = and %2, 1u
      %102: bool = ne %101, 0u
      %103: u32 = select %102, 3u, 2u
      %104: u32 = select %102, 1u, 0u
      %105: u32 = select %95, %103, %104
      %106: structured_buffer<f32, rw, dim1> = load @sums
      %107: &storage [f32; 0] = contents %106
      %108: u32 = loop never_unroll 0u (%109: u32) {
        %110: u32 = wave_or %89
        %111: u32 = bit_count %110
        %112: bool = eq %111, %0
        %113: bool = and %112, %90
        %114: u32 = mul %109, 8u
        %115: u32 = add %114, %81
        %116: u32 = add %92, %115
        %117: f32 = convert %116
        if %113 {
          %118: f32 = wave_shuffle %117, %93
          %119: f32 = wave_shuffle %117, %93
          %120: f32 = add %118, %117
          %121: f32 = add %119, %117
          %122: f32 = select %95, %120, %121
          %123: f32 = wave_shuffle %122, %96
          %124: f32 = select %95, %121, %120
          %125: f32 = add %123, %124
          %126: f32 = wave_shuffle %125, %97
          %127: f32 = add %126, %125
          %128: f32 = select %100, 0.0, %127
          if %98 {
            %129: bool = ne %128, 0.0
            if %129 {
              %130: f32 = load %84
              %131: f32 = add %130, %128
              store %84, %131
              %132: &local u32 = access %85, 0u
              store %132, %105
            }
          }
        } else {
          %133: u32 = loop max_iters 4 0u (%134: u32) {
            %135: u32 = and %134, 2u
            %136: bool = ne %135, 0u
            %137: u32 = and %134, 1u
            %138: bool = ne %137, 0u
            %139: u32 = select %138, 3u, 2u
            %140: u32 = select %138, 1u, 0u
            %141: u32 = select %136, %139, %140
            %142: &storage f32 = access %107, %141
            %143: f32 = atomic_add %142, %117
            %144: u32 = add %134, 1u
            %145: bool = lt %144, 4u
            yield %145, %144
          }
        }
        %146: u32 = add %109, 1u
        %147: bool = lt %146, 8u
        yield %147, %146
      }
      %148: f32 = load %84
      %149: bool = ne %148, 0.0
      if %149 {
        %150: &local u32 = access %85, 0u
        %151: u32 = load %150
        %152: &storage f32 = access %107, %151
        %153: f32 = atomic_add %152, %148
      }
    }
  }
}
*/
