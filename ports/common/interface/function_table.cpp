#include "ports/common/interface/function_table.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <new>
#include <stdexcept>

struct bb_job {
  // A task and where its output goes: to its own buffer unless the caller binds another.
  struct Item {
    std::unique_ptr<braggbench::ports::Task> task;
    std::size_t size_bytes = 0;
    std::unique_ptr<bb_buffer> own;
    bb_buffer* buffer = nullptr;
    std::size_t offset_bytes = 0;
  };

  std::vector<Item> items;

  Item& item(std::uint32_t number) {
    if (number >= items.size()) {
      throw std::out_of_range("the job has no output or problem " + std::to_string(number));
    }
    return items[number];
  }

  braggbench::ports::BufferRange output(std::uint32_t number) {
    if (const auto each = static_cast<std::uint32_t>(item(0).task->own_outputs().size()))
      return item(number / each).task->own_outputs()[number % each];
    const Item& found = item(number);
    return {found.buffer, found.offset_bytes, found.size_bytes};
  }
};

namespace braggbench::ports {
namespace {

using detail::guarded;

void require_within(const bb_buffer& buffer, std::uint64_t offset_bytes, std::uint64_t size_bytes) {
  if (offset_bytes > buffer.size_bytes() || size_bytes > buffer.size_bytes() - offset_bytes) {
    throw std::out_of_range("the range reaches past the end of the buffer");
  }
}

bb_status run(bb_job* job, bb_text* reason) {
  return guarded(reason, [&] {
    for (bb_job::Item& item : job->items) item.task->run(item.buffer->data() + item.offset_bytes);
  });
}

bb_status download(bb_job* job, std::uint32_t output, void* host, std::uint64_t size_bytes,
                   bb_text* reason) {
  return guarded(reason, [&] {
    const BufferRange range = job->output(output);
    if (size_bytes != range.size_bytes) throw std::invalid_argument("the output has another size");
    if (size_bytes > 0) range.buffer->read(range.offset_bytes, host, size_bytes);
  });
}

bb_status output_size(bb_job* job, std::uint32_t output, std::uint64_t* size_bytes,
                      bb_text* reason) {
  return guarded(reason, [&] { *size_bytes = job->output(output).size_bytes; });
}

bb_status bind_output(bb_job* job, std::uint32_t output, bb_buffer* buffer,
                      std::uint64_t offset_bytes, bb_text* reason) {
  return guarded(reason, [&] {
    bb_job::Item& item = job->item(output);
    require_within(*buffer, offset_bytes, item.size_bytes);
    item.buffer = buffer;
    item.offset_bytes = offset_bytes;
    item.own.reset();
  });
}

bb_status update(bb_job* job, std::uint32_t number, const void* problem,
                 std::uint64_t unchanged_parts, bb_text* reason) {
  return guarded(reason, [&] {
    bb_job::Item& item = job->item(number);
    if (item.task->load(problem, unchanged_parts) != item.size_bytes) {
      job->items.clear();  // so that the new problem can never run into the old buffer
      throw std::invalid_argument("an update cannot change the size of an output");
    }
  });
}

bb_status create_buffer(bb_context* context, std::uint64_t size_bytes, bb_buffer** buffer,
                        bb_text* reason) {
  return guarded(reason, [&] { *buffer = context->allocate(size_bytes).release(); });
}

bb_status write_buffer(bb_buffer* buffer, std::uint64_t offset_bytes, const void* host,
                       std::uint64_t size_bytes, bb_text* reason) {
  return guarded(reason, [&] {
    require_within(*buffer, offset_bytes, size_bytes);
    buffer->write(offset_bytes, host, size_bytes);
  });
}

bb_status read_buffer(bb_buffer* buffer, std::uint64_t offset_bytes, void* host,
                      std::uint64_t size_bytes, bb_text* reason) {
  return guarded(reason, [&] {
    require_within(*buffer, offset_bytes, size_bytes);
    buffer->read(offset_bytes, host, size_bytes);
  });
}

bb_status lend_buffer(bb_buffer* buffer, void** address, std::uint32_t* memory, bb_text* reason) {
  return guarded(reason, [&] {
    *memory = buffer->lend();
    *address = buffer->data();
  });
}

bb_status create_reader(bb_context* context, std::uint64_t size_bytes, bb_reader** reader,
                        bb_text* reason) {
  return guarded(reason, [&] { *reader = context->make_reader(size_bytes).release(); });
}

bb_status read_with(bb_reader* reader, bb_buffer* buffer, const void** host, bb_text* reason) {
  return guarded(reason, [&] { *host = reader->read(*buffer); });
}

// The caller's struct may be older, and so shorter, than ours.
template <class Struct>
void hand_over(Struct value, Struct* to) {
  value.struct_size = std::min<std::uint64_t>(to->struct_size, sizeof value);
  std::memcpy(to, &value, value.struct_size);
}

bb_status describe_function(bb_context* context, std::uint32_t number, bb_function* function,
                            bb_text* reason) {
  return guarded(reason, [&] {
    const std::vector<bb_function> functions = context->launched_functions();
    if (number >= functions.size()) throw Refusal(BB_UNSUPPORTED, "there is no further function");
    hand_over(functions[number], function);
  });
}

bb_status measure_ceilings(bb_context* context, bb_operations* per_second, bb_text* reason) {
  return guarded(reason, [&] {
    const std::optional<bb_operations> ceilings = context->measure_ceilings();
    if (!ceilings) throw Refusal(BB_UNSUPPORTED, "this port measures no ceilings");
    hand_over(*ceilings, per_second);
  });
}

}  // namespace

void set_text(bb_text& text, const std::string& value) {
  std::snprintf(text.text, sizeof text.text, "%s", value.c_str());
}

bb_status detail::guarded(bb_text* reason, const std::function<void()>& step) {
  try {
    step();
    return BB_OK;
  } catch (const Refusal& refusal) {
    set_text(*reason, refusal.what());
    return refusal.status;
  } catch (const std::bad_alloc& error) {
    set_text(*reason, std::string("out of host memory: ") + error.what());
  } catch (const std::exception& error) {
    set_text(*reason, error.what());
  }
  return BB_ERROR;
}

bb_status detail::upload(TaskFactory make_task, bb_context* context, const void* const* problems,
                         std::uint32_t count, bb_job** job, bb_text* reason) {
  return guarded(reason, [&] {
    auto made = std::make_unique<bb_job>();
    for (std::uint32_t number = 0; number < count; ++number) {
      bb_job::Item& item = made->items.emplace_back();
      item.task = make_task(*context);
      item.size_bytes = item.task->load(problems[number], 0);
      item.own = context->allocate(item.size_bytes);
      item.buffer = item.own.get();
    }
    *job = made.release();
  });
}

bb_variant detail::variant_without_upload(const char* kernel, const char* name,
                                          std::uint32_t precision) {
  bb_variant variant{};
  variant.struct_size = sizeof variant;
  variant.kernel = kernel;
  variant.name = name;
  variant.precision = precision;
  variant.run = run;
  variant.download = download;
  variant.release = [](bb_job* job) { delete job; };
  variant.output_size = output_size;
  variant.bind_output = bind_output;
  variant.update = update;
  return variant;
}

FunctionTable::FunctionTable(const Identity& identity, decltype(bb_port::open) open,
                             std::vector<bb_variant> variants)
    : variants_(std::move(variants)) {
  for (const bb_variant& variant : variants_) pointers_.push_back(&variant);

  port_.struct_size = sizeof port_;
  port_.interface_version = BB_INTERFACE_VERSION;
  port_.processor = identity.processor;
  port_.name = identity.name;
  port_.variants = pointers_.data();
  port_.variant_count = static_cast<std::uint32_t>(pointers_.size());
  port_.revision = identity.revision;
  port_.compiler = identity.compiler;
  port_.flags = identity.flags;
  port_.source_lines = identity.source_lines;
  port_.open = open;
  port_.close = [](bb_context* context) { delete context; };
  port_.synchronize = [](bb_context* context, bb_text* reason) {
    return guarded(reason, [&] { context->synchronize(); });
  };
  port_.create_buffer = create_buffer;
  port_.write_buffer = write_buffer;
  port_.read_buffer = read_buffer;
  port_.destroy_buffer = [](bb_buffer* buffer) { delete buffer; };
  port_.lend_buffer = lend_buffer;
  port_.describe_function = describe_function;
  port_.measure_ceilings = measure_ceilings;
  port_.create_reader = create_reader;
  port_.read_with = read_with;
  port_.destroy_reader = [](bb_reader* reader) { delete reader; };
}

}  // namespace braggbench::ports
