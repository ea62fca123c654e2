-- One row for each mention that is neither news nor baseline because of the text that it stands in, or because a person
-- said that it did not happen.
with mentions as (
    select
        entity_id, layout, is_denied, is_stated, is_left_out_by_site, is_boilerplate, is_routine,
        concept = 'code_status' or (assertion = 'affirmed' and drug_action = 'given') as always_counts,
        assertion = 'affirmed' and drug_action != 'requested' as is_order,
        assertion = 'affirmed' and concept = 'infection'
            and bool_or(is_order and drug_action = 'started' and drug_class is null) over (partition by note_id)
            as is_treated,
        -- An event, or a detail of one such as "no injury"
        if(event, assertion = 'affirmed' or course = 'ended', label = 'event') as is_event
    from stg_mentions
    asof left join stg_sentences using (note_id, start_char)
    left join (select concept, event from raw_concepts) using (concept)
    left join raw_drug_classes using (ingredient)
)

select
    entity_id,
    case
        when is_denied then 'corrected'
        when is_stated then null
        when is_left_out_by_site then 'left out by the site'
        when always_counts then null
        when layout = 'standing text' and (is_order or is_treated) is not true then 'standing text'
        when is_routine or (is_boilerplate and (is_order or is_event) is not true) then 'boilerplate'
    end as not_news
from mentions
where not_news is not null
